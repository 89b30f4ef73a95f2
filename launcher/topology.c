#include "launcher/topology.h"

#include "topo/fabric/seat.h"
#include "topo/host/read.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static fab_status check_content(struct fab_topo_file *file)
{
    if (fab_topo_format_is_host(file->format)) {
        struct fab_host host;
        fab_status status = fab_host_parse(&host, file);
        fab_host_destroy(&host);
        return status;
    }
    struct fab_fabric *fabric;
    FAB_TRY(fab_fabric_parse(file, &fabric));
    fab_fabric_free(fabric);
    return FAB_OK;
}

/* Not realpath(): where a link leads may differ from host to host. */
static fab_status add_path(struct fab_topo_file *file, struct fab_strings *paths)
{
    struct stat facts;
    if (!file->path)
        return FAB_OK;
    FAB_TRY(check_content(file));
    if (stat(file->path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return fab_fail(FAB_ERR_ARGUMENT,
                        "%s is not a regular file, so the ranks cannot read it too", file->path);

    char *here = *file->path == '/' ? NULL : get_current_dir_name();
    if (!here && *file->path != '/')
        return fab_fail_errno("cannot find the working directory");
    char *path = here ? fab_format("%s/%s", here, file->path) : fab_copy(file->path);
    fab_status status = FAB_OK;
    if (strchr(path, ','))
        status =
            fab_fail(FAB_ERR_ARGUMENT, "FABCOLL_TOPOLOGY cannot name %s, which has a comma", path);
    fab_strings_add(paths, path);
    free(path);
    free(here);
    return status;
}

static fab_status find_paths(const struct fab_strings *lists, struct fab_topo_files *files,
                             struct fab_strings *paths)
{
    for (size_t i = 0; i < lists->count; i++)
        FAB_TRY(fab_topo_files_add(files, lists->items[i]));
    FAB_TRY(add_path(&files->host, paths));
    FAB_TRY(add_path(&files->fabric, paths));
    return paths->count > 0 ? FAB_OK : fab_fail(FAB_ERR_ARGUMENT, "--topology names no file");
}

fab_status fab_topology_pass_on(const struct fab_strings *lists, struct fab_strings *environment)
{
    if (lists->count == 0)
        return FAB_OK;
    struct fab_topo_files files = {0};
    struct fab_strings paths = {0};
    fab_status status = find_paths(lists, &files, &paths);
    if (status == FAB_OK) {
        bool both = paths.count > 1;
        char *entry = fab_format("FABCOLL_TOPOLOGY=%s%s%s", paths.items[0], both ? "," : "",
                                 both ? paths.items[1] : "");
        fab_strings_add(environment, entry);
        free(entry);
    }
    fab_strings_clear(&paths);
    fab_topo_files_destroy(&files);
    return status;
}

#include "topo/host/read.h"

#include "base/status.h"
#include "topo/host/from_hwloc.h"
#include "topo/host/xml.h"

static fab_status read_live(struct fab_host *host)
{
    hwloc_topology_t topology;
    FAB_TRY(fab_hwloc_open(&topology));
    fab_status status = fab_hwloc_follow_environment(topology);
    if (status == FAB_OK)
        status = fab_host_load_hwloc(host, topology);
    hwloc_topology_destroy(topology);
    return status;
}

fab_status fab_host_parse(struct fab_host *host, const struct fab_topo_file *file)
{
    *host = (struct fab_host){0};
    if (!fab_topo_format_is_host(file->format))
        return fab_fail(FAB_ERR_SETTING, "%s describes a fabric (it is %s), not a host", file->path,
                        fab_topo_format_name(file->format));
    xmlDoc *document;
    fab_status status = fab_xml_parse(file->text, &document);
    if (status == FAB_OK) {
        const xmlNode *root = fab_xml_first(document->children);
        status = file->format == FAB_TOPO_NCCL ? fab_host_from_nccl_xml(host, root)
                                               : fab_host_from_hwloc_xml(host, root);
        fab_xml_free(document);
    }
    if (status != FAB_OK)
        fab_error_set("cannot read %s as %s: %s", file->path, fab_topo_format_name(file->format),
                      fab_error_get());
    return status;
}

fab_status fab_host_read(struct fab_host *host, const char *path)
{
    *host = (struct fab_host){0};
    if (!path) {
        fab_status status = read_live(host);
        if (status != FAB_OK)
            fab_error_set("cannot read this host's topology: %s", fab_error_get());
        return status;
    }
    struct fab_topo_file file;
    FAB_TRY(fab_topo_file_read(&file, path));
    fab_status status = fab_host_parse(host, &file);
    fab_topo_file_destroy(&file);
    return status;
}

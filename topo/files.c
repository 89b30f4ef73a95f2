#include "topo/files.h"

#include "base/integer.h"
#include "base/status.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_BYTES (64 * FAB_MIB)

static const char spaces[] = " \t\n";

const char *fab_topo_format_name(enum fab_topo_format format)
{
    static const char *const names[] = {
        [FAB_TOPO_HWLOC] = "hwloc XML",
        [FAB_TOPO_NCCL] = "NCCL XML",
        [FAB_TOPO_SLURM] = "Slurm topology.conf",
        [FAB_TOPO_IBNETDISCOVER] = "ibnetdiscover output",
        [FAB_TOPO_IBNETDISCOVER_PORTS] = "ibnetdiscover --ports output",
        [FAB_TOPO_GUID_MAP] = "a map of hosts to GUIDs",
    };
    return names[format];
}

/* Whether `text` begins as `shape` does, in either case. In a shape, ' ' stands for any number of
 * blanks and '9' for a number. */
static bool has_shape(const char *text, const char *shape)
{
    for (; *shape; shape++) {
        size_t length = *shape == ' '   ? strspn(text, " \t")
                        : *shape == '9' ? strspn(text, "0123456789")
                                        : strncasecmp(text, shape, 1) == 0;
        if (length == 0 && *shape != ' ')
            return false;
        text += length;
    }
    return true;
}

/* The first telling line decides. Prompts, warnings and comments may come before it. */
static bool recognize_lines(const char *text, enum fab_topo_format *format)
{
    static const struct {
        const char *shape;
        enum fab_topo_format format;
    } signs[] = {
        {"SwitchName =", FAB_TOPO_SLURM},
        {"BlockName =", FAB_TOPO_SLURM},
        {"Switch 9 \"", FAB_TOPO_IBNETDISCOVER},
        {"Ca 9 \"", FAB_TOPO_IBNETDISCOVER},
        {"Hca 9 \"", FAB_TOPO_IBNETDISCOVER},
        {"SW 9 9 0x", FAB_TOPO_IBNETDISCOVER_PORTS},
        {"CA 9 9 0x", FAB_TOPO_IBNETDISCOVER_PORTS},
    };
    for (; *(text += strspn(text, spaces)); text += strcspn(text, "\n")) {
        for (size_t i = 0; i < FAB_LENGTH(signs); i++) {
            if (has_shape(text, signs[i].shape)) {
                *format = signs[i].format;
                return true;
            }
        }
    }
    return false;
}

/* The name of the first element, with all that follows it. NULL if there is none. */
static const char *find_root(const char *text)
{
    while (text && (text = strchr(text, '<'))) {
        if (text[1] != '?' && text[1] != '!')
            return text + 1;
        text = has_shape(text, "<!--") ? strstr(text, "-->") : text + 1;
    }
    return NULL;
}

static fab_status recognize_xml(struct fab_topo_file *file)
{
    const char *root = find_root(file->text);
    if (!root)
        return fab_fail(FAB_ERR_SETTING, "the topology file %s is XML with no element", file->path);
    size_t length = strcspn(root, " \t\n/>");
    if (length == strlen("topology") && strncmp(root, "topology", length) == 0)
        file->format = FAB_TOPO_HWLOC;
    else if (length == strlen("system") && strncmp(root, "system", length) == 0)
        file->format = FAB_TOPO_NCCL;
    else
        return fab_fail(FAB_ERR_SETTING,
                        "the topology file %s is XML that begins with <%.*s>, not with hwloc's "
                        "<topology> or NCCL's <system>",
                        file->path, (int)fab_min(length, 40), root);
    return FAB_OK;
}

static fab_status recognize(struct fab_topo_file *file)
{
    char first = file->text[strspn(file->text, spaces)];
    if (first == '\0')
        return fab_fail(FAB_ERR_SETTING, "the topology file %s is empty", file->path);
    if (first == '<')
        return recognize_xml(file);
    if (recognize_lines(file->text, &file->format))
        return FAB_OK;
    if (has_shape(file->text + strcspn(file->text, ":"), ": 0x")) {
        file->format = FAB_TOPO_GUID_MAP;
        return FAB_OK;
    }
    if (strstr(file->text, "- topology:"))
        return fab_fail(FAB_ERR_SETTING,
                        "the topology file %s is Slurm's topology.yaml, which is not read; give "
                        "the output of `scontrol show topology` instead",
                        file->path);
    return fab_fail(FAB_ERR_SETTING,
                    "the topology file %s is not hwloc XML, NCCL XML, a Slurm topology.conf or the "
                    "output of ibnetdiscover",
                    file->path);
}

fab_status fab_topo_file_read(struct fab_topo_file *file, const char *path)
{
    *file = (struct fab_topo_file){.path = strdup(path)};
    fab_status status = file->path
                            ? fab_text_read_file(path, "topology file", MOST_BYTES, &file->text)
                            : fab_fail_memory("a file's name");
    if (status == FAB_OK)
        status = recognize(file);
    if (status != FAB_OK)
        fab_topo_file_destroy(file);
    return status;
}

void fab_topo_file_destroy(struct fab_topo_file *file)
{
    free(file->path);
    free(file->text);
    *file = (struct fab_topo_file){0};
}

static fab_status add_file(struct fab_topo_files *files, const char *path)
{
    struct fab_topo_file file;
    FAB_TRY(fab_topo_file_read(&file, path));
    bool host = fab_topo_format_is_host(file.format);
    struct fab_topo_file *place = host ? &files->host : &files->fabric;
    if (!place->path) {
        *place = file;
        return FAB_OK;
    }
    fab_topo_file_destroy(&file);
    return fab_fail(FAB_ERR_SETTING,
                    "%s and %s both describe a %s; name at most one host file and one fabric file",
                    place->path, path, host ? "host" : "fabric");
}

fab_status fab_topo_files_add(struct fab_topo_files *files, const char *list)
{
    char *copy = strdup(list ? list : "");
    fab_status status = copy ? FAB_OK : fab_fail_memory("the names of the topology files");
    for (char *rest = copy; rest && status == FAB_OK;) {
        const char *path = fab_text_trim(strsep(&rest, ","));
        if (*path)
            status = add_file(files, path);
    }
    free(copy);
    return status;
}

void fab_topo_files_destroy(struct fab_topo_files *files)
{
    fab_topo_file_destroy(&files->host);
    fab_topo_file_destroy(&files->fabric);
}

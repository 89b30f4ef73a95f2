/* Topology files: which format each is in, and which of a job's files describes what. */
#ifndef FAB_TOPO_FILES_H
#define FAB_TOPO_FILES_H

#include "fabcoll.h"

enum fab_topo_format {
    FAB_TOPO_HWLOC,
    FAB_TOPO_NCCL,
    FAB_TOPO_SLURM,
    FAB_TOPO_IBNETDISCOVER,
    FAB_TOPO_IBNETDISCOVER_PORTS, /* from --ports: a line for each port */
    FAB_TOPO_GUID_MAP,            /* "host: 0xGUID" lines, of use only within another file */
};

/* A phrase for people, as in "NCCL XML". */
const char *fab_topo_format_name(enum fab_topo_format format);

/* The other formats describe a fabric. */
static inline bool fab_topo_format_is_host(enum fab_topo_format format)
{
    return format == FAB_TOPO_HWLOC || format == FAB_TOPO_NCCL;
}

struct fab_topo_file {
    char *path;
    char *text; /* as fab_text_read_file() leaves it; a parser may cut it up */
    enum fab_topo_format format;
};

/* Reads the file and tells its format from its content. After a failure `file` is all zeros. */
fab_status fab_topo_file_read(struct fab_topo_file *file, const char *path);
void fab_topo_file_destroy(struct fab_topo_file *file);

/* All zeros to begin with. A file that was not named has a NULL path. */
struct fab_topo_files {
    struct fab_topo_file host, fabric;
};

/* Reads the files in `list`, which has commas between them and may be NULL or empty. A second file
 * of either kind is refused. Destroy `files` whether or not this succeeds. */
fab_status fab_topo_files_add(struct fab_topo_files *files, const char *list);
void fab_topo_files_destroy(struct fab_topo_files *files);

#endif

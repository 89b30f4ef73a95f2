/* What the files of this folder share. */
#ifndef FAB_TOPO_FABRIC_PARTS_H
#define FAB_TOPO_FABRIC_PARTS_H

#include "base/status.h"
#include "topo/fabric/fabric.h"

/* Makes room for one more item in `*array`, which only this function has allocated. */
fab_status fab_array_grow(void *array, int count, size_t item_bytes);

/* Fails if a fabric that has `count` of `what` can have no more. */
fab_status fab_fabric_check_count(int count, int most, const char *what);
fab_status fab_fabric_check_name(const char *name);

/* Numbers by name. Start from {0}. */
struct fab_index {
    void *root;
};

int fab_index_find(const struct fab_index *index, const char *name); /* -1 if absent */
fab_status fab_index_add(struct fab_index *index, const char *name, int number);
void fab_index_destroy(struct fab_index *index);

/* The readers cut `text` up. When one fails, `*line` is the line at fault, or 0. */
fab_status fab_slurm_read(struct fab_fabric *fabric, char *text, int *line);
fab_status fab_ibnetdiscover_read(struct fab_fabric *fabric, char *text, int *line);

/* The steps of fab_fabric_finish, in order. */
fab_status fab_fabric_gather_hosts(struct fab_fabric *fabric);
fab_status fab_fabric_find_tiers(struct fab_fabric *fabric);
fab_status fab_fabric_find_rails(struct fab_fabric *fabric);

/* The number by which a host counts this device from 0, or -1: mlx5_4 and HCA-5 are both 4. */
int fab_fabric_device_number(const char *device);

#endif

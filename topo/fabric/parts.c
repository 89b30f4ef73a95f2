#include "topo/fabric/parts.h"

#include "base/integer.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

fab_status fab_array_grow(void *array, int count, size_t item_bytes)
{
    if (!fab_is_power_of_two(count))
        return FAB_OK;
    void *items;
    memcpy(&items, array, sizeof items);
    items = reallocarray(items, fab_max(2 * (size_t)count, 1), item_bytes);
    if (!items)
        return fab_fail_memory("the fabric");
    memcpy(array, &items, sizeof items);
    return FAB_OK;
}

fab_status fab_fabric_check_count(int count, int most, const char *what)
{
    if (count >= most)
        return fab_fail(FAB_ERR_SETTING, "the fabric is past the limit of %d %s", most, what);
    return FAB_OK;
}

fab_status fab_fabric_check_name(const char *name)
{
    if (strlen(name) > FAB_FABRIC_NAME_MAX)
        return fab_fail(FAB_ERR_SETTING, "\"%.40s...\" is longer than the limit of %d characters",
                        name, FAB_FABRIC_NAME_MAX);
    return FAB_OK;
}

struct numbered {
    const char *name;
    int number;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct numbered *)a)->name, ((const struct numbered *)b)->name);
}

int fab_index_find(const struct fab_index *index, const char *name)
{
    struct numbered **found = tfind(&(struct numbered){.name = name}, &index->root, by_name);
    return found ? (*found)->number : -1;
}

fab_status fab_index_add(struct fab_index *index, const char *name, int number)
{
    size_t bytes = strlen(name) + 1;
    struct numbered *entry = malloc(sizeof *entry + bytes);
    if (!entry)
        return fab_fail_memory("the fabric");
    *entry = (struct numbered){memcpy(entry + 1, name, bytes), number};
    struct numbered **placed = tsearch(entry, &index->root, by_name);
    if (!placed || *placed != entry)
        free(entry);
    return placed ? FAB_OK : fab_fail_memory("the fabric");
}

void fab_index_destroy(struct fab_index *index)
{
    tdestroy(index->root, free);
    index->root = NULL;
}

/* Reads a fabric file of any format. Beside its own lines, a file may have lines "host: 0xGUID",
 * which name the hosts of ports that the rest knows only by GUID. */
#include "topo/fabric/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct owner {
    uint64_t guid;
    char *host;
};

struct guid_map {
    int owner_count, host_count;
    struct owner *owners;
    struct fab_index hosts;
};

/* Blanks the line if it is one of these, so that the reader passes over it. */
static fab_status take_owner(struct guid_map *map, char *line, size_t length)
{
    char copy[320], host[256], digits[17], more;
    snprintf(copy, sizeof copy, "%.*s", (int)length, line);
    copy[strcspn(copy, "#")] = '\0';
    if (sscanf(copy, "%255[^: \t=] : 0x%16[0-9a-fA-F] %c", host, digits, &more) != 2)
        return FAB_OK;
    memset(line, ' ', length);

    FAB_TRY(fab_fabric_check_count(map->owner_count, FAB_FABRIC_LINKS_MAX, "named GUIDs"));
    if (fab_index_find(&map->hosts, host) < 0)
        FAB_TRY(fab_index_add(&map->hosts, host, map->host_count++));
    FAB_TRY(fab_array_grow(&map->owners, map->owner_count, sizeof *map->owners));
    struct owner *owner = &map->owners[map->owner_count++];
    *owner = (struct owner){strtoull(digits, NULL, 16), strdup(host)};
    return owner->host ? FAB_OK : fab_fail_memory("the fabric");
}

static fab_status take_owners(struct guid_map *map, char *text)
{
    while (*(text += strspn(text, " \t\n"))) {
        size_t length = strcspn(text, "\n");
        if (memchr(text, ':', length))
            FAB_TRY(take_owner(map, text, length));
        text += length;
    }
    return FAB_OK;
}

static int by_guid(const void *a, const void *b)
{
    const struct owner *left = a, *right = b;
    return (left->guid > right->guid) - (left->guid < right->guid);
}

static fab_status name_ports(struct guid_map *map, struct fab_fabric *fabric)
{
    if (map->owner_count == 0)
        return FAB_OK;
    qsort(map->owners, map->owner_count, sizeof *map->owners, by_guid);
    for (int i = 0; i < fabric->port_count; i++) {
        struct fab_fabric_port *port = &fabric->ports[i];
        const struct owner *owner = bsearch(&(struct owner){.guid = port->guid}, map->owners,
                                            map->owner_count, sizeof *owner, by_guid);
        if (!owner || port->guid == 0)
            continue;
        char *name = strdup(owner->host);
        if (!name)
            return fab_fail_memory("the fabric");
        free(port->host_name);
        port->host_name = name;
        port->named = true;
    }
    return FAB_OK;
}

static fab_status parse(struct fab_topo_file *file, struct guid_map *map, struct fab_fabric *fabric,
                        int *line)
{
    if (fab_topo_format_is_host(file->format))
        return fab_fail(FAB_ERR_SETTING, "this is %s, which describes a host and not a fabric",
                        fab_topo_format_name(file->format));
    FAB_TRY(take_owners(map, file->text));
    if (file->format == FAB_TOPO_GUID_MAP)
        return fab_fail(FAB_ERR_SETTING,
                        "this maps %d hosts to %d port GUIDs and has no switches; append it to "
                        "the fabric file that has those GUIDs",
                        map->host_count, map->owner_count);
    FAB_TRY(file->format == FAB_TOPO_SLURM ? fab_slurm_read(fabric, file->text, line)
                                           : fab_ibnetdiscover_read(fabric, file->text, line));
    FAB_TRY(name_ports(map, fabric));
    return fab_fabric_finish(fabric);
}

fab_status fab_fabric_parse(struct fab_topo_file *file, struct fab_fabric **fabric)
{
    *fabric = calloc(1, sizeof **fabric);
    if (!*fabric)
        return fab_fail_memory("the fabric");

    struct guid_map map = {0};
    int line = 0;
    fab_status status = parse(file, &map, *fabric, &line);
    for (int i = 0; i < map.owner_count; i++)
        free(map.owners[i].host);
    free(map.owners);
    fab_index_destroy(&map.hosts);
    if (status == FAB_OK)
        return FAB_OK;

    fab_fabric_free(*fabric);
    *fabric = NULL;
    if (line > 0)
        return fab_fail(status, "%s:%d: %s", file->path, line, fab_error_get());
    return fab_fail(status, "%s: %s", file->path, fab_error_get());
}

fab_status fab_fabric_read(const char *path, struct fab_fabric **fabric)
{
    struct fab_topo_file file;
    *fabric = NULL;
    FAB_TRY(fab_topo_file_read(&file, path));
    fab_status status = fab_fabric_parse(&file, fabric);
    fab_topo_file_destroy(&file);
    return status;
}

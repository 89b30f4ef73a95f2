/* hwloc reads its own XML, but gives no reason when it cannot, and without its libxml2 plugin it
 * takes only the very layout that it writes. So it gets a checked copy, in that layout, of the
 * elements that matter here. */
#include "base/integer.h"
#include "base/status.h"
#include "base/text.h"
#include "topo/host/from_hwloc.h"
#include "topo/host/xml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* hwloc takes time with the square of them. */
enum { CHILDREN_MAX = 8192 };

static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    for (; *value; value++)
        fputc(strchr("<>&\"", *value) ? '?' : *value, out);
    fputc('"', out);
}

/* hwloc sets that bit of a mask, and takes a missing one for bit 2^32 - 1. */
static fab_status check_index(const xmlNode *object)
{
    const char *text = fab_xml_get(object, "os_index");
    uint64_t index;
    if (!text || !fab_text_to_count(text, UINT16_MAX, &index))
        return fab_fail(FAB_ERR_SETTING, "line %d: the %.40s object needs an os_index from 0 to %d",
                        object->line, fab_xml_get(object, "type"), UINT16_MAX);
    return FAB_OK;
}

/* hwloc aborts on a mask that begins with a comma, in whichever attribute of whatever object. */
static fab_status check_masks(const xmlNode *object)
{
    fab_xml_each_attribute (attribute, object) {
        const char *name = (const char *)attribute->name, *value = fab_xml_value(attribute);
        if ((strstr(name, "cpuset") || strstr(name, "nodeset")) && strncmp(value, "0x", 2) != 0)
            return fab_fail(FAB_ERR_SETTING,
                            "line %d: the %.40s \"%.40s\" is not a mask such as 0xff", object->line,
                            name, value);
    }
    return FAB_OK;
}

/* What hwloc takes on trust, and crashes without. Format 1 may lack the sets of nodes. */
static fab_status check_object(const xmlNode *object, int format)
{
    static const char *const sets[] = {"cpuset", "complete_cpuset", "nodeset", "complete_nodeset"};
    const char *name = fab_xml_get(object, "type");
    hwloc_obj_type_t type;
    if (!name)
        return fab_fail(FAB_ERR_SETTING, "line %d: an <object> has no type", object->line);
    FAB_TRY(check_masks(object));
    bool known = hwloc_type_sscanf(name, &type, NULL, 0) == 0;
    bool outermost = !fab_xml_is(object->parent, "object");
    if (known &&
        (outermost ? type != HWLOC_OBJ_MACHINE : type == HWLOC_OBJ_MEMCACHE && format == 1))
        return fab_fail(FAB_ERR_SETTING, "line %d: a %.40s object cannot be there", object->line,
                        name);
    if (known && (hwloc_obj_type_is_io(type) || type == HWLOC_OBJ_MISC))
        return FAB_OK;
    if (known && (type == HWLOC_OBJ_PU || type == HWLOC_OBJ_NUMANODE))
        FAB_TRY(check_index(object));
    for (size_t i = 0; i < FAB_LENGTH(sets); i++) {
        if (!fab_xml_get(object, sets[i]) &&
            (i < 2 || format > 1 || fab_xml_get(object, sets[i ^ 1])))
            return fab_fail(FAB_ERR_SETTING, "line %d: the %.40s object has no %s", object->line,
                            name, sets[i]);
    }
    return FAB_OK;
}

/* hwloc removes a machine that has no processor in both sets, and then crashes for want of it.
 * The sets must have passed check_object(), or reading them could crash too. */
static fab_status check_processors(const xmlNode *machine)
{
    hwloc_bitmap_t usable = hwloc_bitmap_alloc(), complete = hwloc_bitmap_alloc();
    fab_status status = FAB_OK;
    if (!usable || !complete)
        status = fab_fail_memory("sets of processors");
    else if (hwloc_bitmap_sscanf(usable, fab_xml_get(machine, "cpuset")) != 0 ||
             hwloc_bitmap_sscanf(complete, fab_xml_get(machine, "complete_cpuset")) != 0 ||
             !hwloc_bitmap_intersects(usable, complete))
        status = fab_fail(FAB_ERR_SETTING,
                          "line %d: the machine's cpuset and complete_cpuset share no processor",
                          machine->line);
    hwloc_bitmap_free(usable);
    hwloc_bitmap_free(complete);
    return status;
}

static fab_status write_object(FILE *out, const xmlNode *object, int format)
{
    FAB_TRY(check_object(object, format));
    fputs("<object", out);
    write_attribute(out, "type", fab_xml_get(object, "type"));
    fab_xml_each_attribute (attribute, object)
        if (strcmp((const char *)attribute->name, "type") != 0)
            write_attribute(out, (const char *)attribute->name, fab_xml_value(attribute));
    fputs(">\n", out);

    fab_xml_each (info, object) {
        const char *name = fab_xml_get(info, "name"), *value = fab_xml_get(info, "value");
        if (fab_xml_is(info, "info") && name && value) {
            fputs("<info", out);
            write_attribute(out, "name", name);
            write_attribute(out, "value", value);
            fputs("/>\n", out);
        }
    }
    int children = 0;
    fab_xml_each (child, object) {
        if (!fab_xml_is(child, "object"))
            continue;
        if (++children > CHILDREN_MAX)
            return fab_fail(FAB_ERR_SETTING, "line %d: it holds more than the limit of %d objects",
                            object->line, CHILDREN_MAX);
        FAB_TRY(write_object(out, child, format));
    }
    fputs("</object>\n", out);
    return FAB_OK;
}

static fab_status write_topology(FILE *out, const xmlNode *root)
{
    const char *version = fab_xml_get(root, "version");
    long format = version ? strtol(version, NULL, 10) : 1;
    if (format > HWLOC_VERSION_MAJOR)
        return fab_fail(FAB_ERR_SETTING,
                        "its XML version, %.20s, is newer than hwloc %s can read; save it again "
                        "with `lstopo --export-xml-flags v2 FILE.xml`",
                        version, HWLOC_VERSION);
    if (format < 1)
        return fab_fail(FAB_ERR_SETTING, "\"%.20s\" is not an XML version of hwloc's", version);

    fab_xml_each (machine, root) {
        if (fab_xml_is(machine, "object")) {
            fputs(format == 1 ? "<topology>\n" : "<topology version=\"2.0\">\n", out);
            FAB_TRY(write_object(out, machine, (int)format));
            FAB_TRY(check_processors(machine));
            fputs("</topology>\n", out);
            return FAB_OK;
        }
    }
    return fab_fail(FAB_ERR_SETTING, "its <topology> has no <object>");
}

static fab_status load(struct fab_host *host, const char *copy, size_t length)
{
    hwloc_topology_t topology;
    FAB_TRY(fab_hwloc_open(&topology));
    fab_status status = hwloc_topology_set_xmlbuffer(topology, copy, (int)length + 1) == 0
                            ? fab_host_load_hwloc(host, topology)
                            : fab_fail_errno("hwloc refuses it");
    hwloc_topology_destroy(topology);
    return status;
}

fab_status fab_host_from_hwloc_xml(struct fab_host *host, const xmlNode *root)
{
    char *copy = NULL;
    size_t length;
    FILE *out = open_memstream(&copy, &length);
    if (!out)
        return fab_fail_memory("a copy of the XML");
    fputs("<?xml version=\"1.0\"?>\n", out);
    fab_status status = write_topology(out, root);
    if (fclose(out) != 0 && status == FAB_OK)
        status = fab_fail_memory("a copy of the XML");
    if (status == FAB_OK)
        status = load(host, copy, length);
    free(copy);
    return status;
}

/* XML through libxml2, and the two readers that use it. Errors are clauses that name no file. */
#ifndef FAB_TOPO_HOST_XML_H
#define FAB_TOPO_HOST_XML_H

#include "topo/host/host.h"

#include <libxml/tree.h>

/* Reads nothing but `text`, and expands no entity. */
fab_status fab_xml_parse(const char *text, xmlDoc **document);
void fab_xml_free(xmlDoc *document);

/* The first element from `node` on, among its siblings. */
const xmlNode *fab_xml_first(const xmlNode *node);

#define fab_xml_each(child, parent)                                                                \
    for (const xmlNode *(child) = fab_xml_first((parent)->children); (child);                      \
         (child) = fab_xml_first((child)->next))

bool fab_xml_is(const xmlNode *element, const char *name);

/* Skips those in a namespace, whose names could be taken for another attribute's. */
const xmlAttr *fab_xml_first_attribute(const xmlAttr *attribute);

#define fab_xml_each_attribute(attribute, element)                                                 \
    for (const xmlAttr *(attribute) = fab_xml_first_attribute((element)->properties); (attribute); \
         (attribute) = fab_xml_first_attribute((attribute)->next))

const char *fab_xml_value(const xmlAttr *attribute);

/* NULL if the element has no such attribute. */
const char *fab_xml_get(const xmlNode *element, const char *name);

fab_status fab_host_from_hwloc_xml(struct fab_host *host, const xmlNode *root);
fab_status fab_host_from_nccl_xml(struct fab_host *host, const xmlNode *root);

#endif

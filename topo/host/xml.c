/* libxml2 is loaded when first needed. With ICU and libstdc++ behind it, linking it would double
 * the time that every rank spends in the dynamic loader. */
#include "topo/host/xml.h"

#include "base/integer.h"
#include "base/status.h"

#include <dlfcn.h>
#include <libxml/parser.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES (16 * FAB_MIB)
#define LIBRARY    (LIBXML_VERSION >= 21400 ? "libxml2.so.16" : "libxml2.so.2")

enum { TAGS_MAX = 1 << 18, ATTRIBUTES_MAX = 256 };

#if LIBXML_VERSION >= 21200
typedef const xmlError reported_error;
#else
typedef xmlError reported_error;
#endif

static struct {
    char failure[FAB_SENTENCE_MAX];
    __typeof__(xmlInitParser) *xmlInitParser;
    __typeof__(xmlNewParserCtxt) *xmlNewParserCtxt;
    __typeof__(xmlCtxtReadMemory) *xmlCtxtReadMemory;
    __typeof__(xmlStopParser) *xmlStopParser;
    __typeof__(xmlFreeParserCtxt) *xmlFreeParserCtxt;
    __typeof__(xmlFreeDoc) *xmlFreeDoc;
} libxml;

static void load_library(void)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
#define FIND(name) (libxml.name = (__typeof__(name) *)dlsym(library, #name))
    if (library && FIND(xmlInitParser) && FIND(xmlNewParserCtxt) && FIND(xmlCtxtReadMemory) &&
        FIND(xmlStopParser) && FIND(xmlFreeParserCtxt) && FIND(xmlFreeDoc))
        libxml.xmlInitParser();
    else
        snprintf(libxml.failure, sizeof libxml.failure, "%s", dlerror());
}

/* The first error is the one to tell; the rest follow from it. */
static void refuse(xmlParserCtxt *parser, int line, const char *message)
{
    bool *failed = parser->_private;
    if (!*failed)
        fab_error_set("line %d: %.*s", line, (int)strcspn(message, "\n"), message);
    *failed = true;
}

static void on_error(void *parser, reported_error *error)
{
    if (error->level >= XML_ERR_ERROR)
        refuse(parser, error->line, error->message ? error->message : "it is not well formed");
}

static void on_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content)
{
    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    xmlParserCtxt *parser = context;
    refuse(parser, parser->input->line, "it declares an entity, and entities are not expanded");
    libxml.xmlStopParser(parser);
}

/* All that matters here is ASCII, and the text has been decoded already. So the declaration goes,
 * with the encoding that it names and its need to come first. Lines keep their numbers. */
static void simplify(char *text)
{
    for (char *byte = text; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    char *declaration = strstr(text, "<?xml "),
         *end = declaration ? strchr(declaration, '>') : NULL;
    for (; end && declaration <= end; declaration++)
        if (*declaration != '\n')
            *declaration = ' ';
}

/* libxml2 takes time with the square of an element's attributes, given or declared. None of them
 * can hold a '<', so they can be counted before it starts. */
static fab_status check_limits(const char *text, size_t length)
{
    if (length > MOST_BYTES)
        return fab_fail(FAB_ERR_SETTING, "it is larger than the limit of %zu bytes", MOST_BYTES);
    if (strstr(text, "<!ATTLIST"))
        return fab_fail(FAB_ERR_SETTING, "it declares attributes, and declarations are not read");
    for (int tags = 0, attributes = 0; (text = strpbrk(text, "<=")); text++) {
        char next = text[1 + strspn(text + 1, " \t\n")];
        attributes = *text == '<' ? 0 : attributes + (next == '"' || next == '\'');
        tags += *text == '<';
        if (tags > TAGS_MAX)
            return fab_fail(FAB_ERR_SETTING, "it has more than the limit of %d tags", TAGS_MAX);
        if (attributes > ATTRIBUTES_MAX)
            return fab_fail(FAB_ERR_SETTING, "an element has more than the limit of %d attributes",
                            ATTRIBUTES_MAX);
    }
    return FAB_OK;
}

fab_status fab_xml_parse(const char *text, xmlDoc **document)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    size_t length = strlen(text);
    FAB_TRY(check_limits(text, length));
    pthread_once(&once, load_library);
    if (*libxml.failure)
        return fab_fail(FAB_ERR_SYSTEM, "libxml2 cannot be loaded: %s", libxml.failure);

    char *simple = strdup(text);
    xmlParserCtxt *parser = simple ? libxml.xmlNewParserCtxt() : NULL;
    bool failed = false;
    *document = NULL;
    if (parser) {
        simplify(simple);
        parser->_private = &failed;
        parser->sax->serror = on_error;
        parser->sax->entityDecl = on_entity;
        *document = libxml.xmlCtxtReadMemory(parser, simple, (int)length, NULL, NULL,
                                             XML_PARSE_NONET | XML_PARSE_NOBLANKS);
        libxml.xmlFreeParserCtxt(parser);
    }
    free(simple);
    if (failed) {
        fab_xml_free(*document);
        return FAB_ERR_SETTING;
    }
    return *document ? FAB_OK : fab_fail_memory("the XML document");
}

void fab_xml_free(xmlDoc *document)
{
    libxml.xmlFreeDoc(document);
}

const xmlNode *fab_xml_first(const xmlNode *node)
{
    while (node && node->type != XML_ELEMENT_NODE)
        node = node->next;
    return node;
}

bool fab_xml_is(const xmlNode *element, const char *name)
{
    return strcmp((const char *)element->name, name) == 0;
}

const xmlAttr *fab_xml_first_attribute(const xmlAttr *attribute)
{
    while (attribute && attribute->ns)
        attribute = attribute->next;
    return attribute;
}

const char *fab_xml_value(const xmlAttr *attribute)
{
    const xmlNode *text = attribute->children;
    return text && text->content ? (const char *)text->content : "";
}

const char *fab_xml_get(const xmlNode *element, const char *name)
{
    fab_xml_each_attribute (attribute, element)
        if (strcmp((const char *)attribute->name, name) == 0)
            return fab_xml_value(attribute);
    return NULL;
}

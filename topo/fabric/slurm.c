/* Slurm's topology.conf, for the tree and block plugins, and what `scontrol show topology` prints.
 *
 *     SwitchName=leaf0 Nodes=n[01-16]
 *     SwitchName=root Switches=leaf[0-3]
 *     BlockName=b0 Nodes=n[01-18] */
#include "topo/fabric/parts.h"

#include "base/hostlist.h"
#include "base/integer.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS  " \t"

/* The keys after these say nothing of the wiring. LinkSpeed has no unit. */
enum key { SWITCH_NAME, BLOCK_NAME, NODES, SWITCHES, LEVEL, AGGREGATE };
static const char *const keys[] = {
    "SwitchName",      "BlockName", "Nodes",      "Switches",  "Level",
    "AggregatedBlock", "LinkSpeed", "BlockSizes", "BlockSize", "BlockIndex",
};

/* Names that repeat add no part, so they need a limit of their own. */
enum { MENTIONS_MAX = 4 * FAB_FABRIC_LINKS_MAX };

struct record {
    int line;
    const char *nodes, *switches;
};

struct reader {
    struct fab_fabric *fabric;
    struct record *records; /* by switch */
    struct fab_index switches, cables, leaf_hosts;
    int current, mentions;
    bool blocks;
};

/* Where the value begins, if `text` begins with a word and '='. */
static const char *after_key(const char *text)
{
    size_t letters = strspn(text, LETTERS), end = letters + strspn(text + letters, BLANKS);
    return letters > 0 && text[end] == '=' ? text + end + 1 : NULL;
}

static int key_at(const char *text)
{
    size_t length = strspn(text, LETTERS);
    for (size_t key = 0; key < FAB_LENGTH(keys); key++)
        if (strlen(keys[key]) == length && strncasecmp(text, keys[key], length) == 0)
            return (int)key;
    return -1;
}

/* A value runs up to the next key, so lists may have spaces in them. */
static char *take_value(char **rest)
{
    char *value = *rest + (after_key(*rest) - *rest), *end = value;
    do {
        end += strcspn(end, BLANKS);
        end += strspn(end, BLANKS);
    } while (*end && !after_key(end));
    if (*end)
        end[-1] = '\0';
    *rest = end;
    for (char *quote = value; (quote = strpbrk(quote, "\"'"));)
        *quote = ' ';
    return fab_text_trim(value);
}

static fab_status take_values(char *line, const char **values)
{
    if (strncasecmp(line, "include", 7) == 0 && !after_key(line))
        return fab_fail(FAB_ERR_SETTING, "Include is not followed; join the files into one");
    if (!after_key(line))
        return fab_fail(FAB_ERR_SETTING, "\"%.60s\" is not of the form Key=value", line);
    while (*line) {
        int key = key_at(line);
        if (key < 0)
            return fab_fail(FAB_ERR_SETTING, "\"%.*s\" is not a key of topology.conf",
                            (int)fab_min(strspn(line, LETTERS), 60), line);
        if (values[key])
            return fab_fail(FAB_ERR_SETTING, "%s is given twice", keys[key]);
        values[key] = take_value(&line);
    }
    return FAB_OK;
}

static fab_status read_record(struct reader *reader, char *text, int line)
{
    struct fab_fabric *fabric = reader->fabric;
    const char *values[FAB_LENGTH(keys)] = {0};
    FAB_TRY(take_values(text, values));
    const char *name = values[SWITCH_NAME] ? values[SWITCH_NAME] : values[BLOCK_NAME];
    if (!name && (values[AGGREGATE] || !(values[NODES] || values[SWITCHES])))
        return FAB_OK;
    if (!name || !*name || strpbrk(name, BLANKS))
        return fab_fail(FAB_ERR_SETTING, "the line needs a SwitchName or BlockName of one word");
    if (values[SWITCH_NAME] && !values[NODES] && !values[SWITCHES])
        return fab_fail(FAB_ERR_SETTING, "switch %.100s has neither Nodes nor Switches", name);

    bool block = !values[SWITCH_NAME];
    if (fabric->switch_count > 0 && reader->blocks != block)
        return fab_fail(FAB_ERR_SETTING, "a file has SwitchName or BlockName lines, not both");
    reader->blocks = block;
    if (fab_index_find(&reader->switches, name) >= 0)
        return fab_fail(FAB_ERR_SETTING, "%.100s was already defined", name);

    /* scontrol lists, for a switch above the leaves, all the nodes below it. */
    bool summary = values[LEVEL] && values[SWITCHES] && *values[SWITCHES];
    FAB_TRY(fab_array_grow(&reader->records, fabric->switch_count, sizeof *reader->records));
    reader->records[fabric->switch_count] =
        (struct record){line, summary ? NULL : values[NODES], values[SWITCHES]};
    FAB_TRY(fab_index_add(&reader->switches, name, fabric->switch_count));
    return fab_fabric_add_switch(fabric, name, NULL);
}

/* The next line, with those that a backslash joins to it. They are moved up in place. */
static char *next_record(char **rest, int *lines)
{
    char *record = fab_text_next_line(rest);
    ++*lines;
    for (char *end = record ? strchr(record, '\0') : NULL; end != record && end[-1] == '\\';) {
        const char *more = fab_text_next_line(rest);
        size_t length = more ? strlen(more) : 0;
        memmove(end - 1, more ? more : "", length + 1);
        end = end - 1 + length;
        ++*lines;
    }
    return record;
}

static fab_status count_mention(struct reader *reader)
{
    return fab_fabric_check_count(reader->mentions++, MENTIONS_MAX, "names in its lists");
}

static fab_status add_node(const char *name, void *context)
{
    struct reader *reader = context;
    FAB_TRY(count_mention(reader));
    if (strpbrk(name, BLANKS "=;"))
        return fab_fail(FAB_ERR_SETTING, "\"%.100s\" is not a name; put commas between names",
                        name);
    if (strcmp(name, "(null)") == 0 || fab_index_find(&reader->leaf_hosts, name) >= 0)
        return FAB_OK;
    FAB_TRY(fab_index_add(&reader->leaf_hosts, name, 0));
    struct fab_fabric_port port = {.named = true, .leaf = reader->current};
    if (strncasecmp(name, "0x", 2) == 0)
        port.guid = strtoull(name, NULL, 16);
    return fab_fabric_add_port(reader->fabric, name, port);
}

/* Generated files have switches that list each other. That is one cable, with no end above. */
static fab_status add_child(const char *name, void *context)
{
    struct reader *reader = context;
    FAB_TRY(count_mention(reader));
    int parent = reader->current, child = fab_index_find(&reader->switches, name);
    if (child < 0)
        return fab_fail(FAB_ERR_SETTING, "switch \"%.100s\" is listed but never defined", name);
    if (child == parent)
        return fab_fail(FAB_ERR_SETTING, "switch %.100s lists itself", name);

    char pair[48];
    snprintf(pair, sizeof pair, "%zu %zu", fab_min(parent, child), fab_max(parent, child));
    int known = fab_index_find(&reader->cables, pair);
    if (known >= 0) {
        struct fab_fabric_cable *cable = &reader->fabric->cables[known];
        cable->descends &= cable->ends[0] == parent;
        return FAB_OK;
    }
    FAB_TRY(fab_index_add(&reader->cables, pair, reader->fabric->cable_count));
    return fab_fabric_add_cable(reader->fabric,
                                (struct fab_fabric_cable){{parent, child}, .descends = true});
}

static fab_status join_blocks(struct fab_fabric *fabric)
{
    int root = fabric->switch_count;
    FAB_TRY(fab_fabric_add_switch(fabric, "network", NULL));
    fabric->switches[root].implied = true;
    for (int block = 0; block < root; block++)
        FAB_TRY(fab_fabric_add_cable(fabric,
                                     (struct fab_fabric_cable){{root, block}, .descends = true}));
    return FAB_OK;
}

static fab_status read_all(struct reader *reader, char *text, int *line)
{
    char *record;
    for (int lines = 0; *line = lines + 1, (record = next_record(&text, &lines));)
        if (*record)
            FAB_TRY(read_record(reader, record, *line));

    for (int i = 0; reader->records && i < reader->fabric->switch_count; i++) {
        reader->current = i;
        *line = reader->records[i].line;
        fab_index_destroy(&reader->leaf_hosts);
        if (reader->records[i].nodes)
            FAB_TRY(fab_hostlist_expand(reader->records[i].nodes, add_node, reader));
        if (reader->records[i].switches)
            FAB_TRY(fab_hostlist_expand(reader->records[i].switches, add_child, reader));
    }
    *line = 0;
    return reader->blocks ? join_blocks(reader->fabric) : FAB_OK;
}

fab_status fab_slurm_read(struct fab_fabric *fabric, char *text, int *line)
{
    struct reader reader = {.fabric = fabric};
    fab_status status = read_all(&reader, text, line);
    fab_index_destroy(&reader.switches);
    fab_index_destroy(&reader.cables);
    fab_index_destroy(&reader.leaf_hosts);
    free(reader.records);
    return status;
}

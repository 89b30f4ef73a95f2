/* The output of ibnetdiscover. By default it is a record for each node:
 *
 *     Switch 36 "S-0002c90200417670"  # "leaf1" enhanced port 0 lid 9 lmc 0
 *     [1] "H-0002c90300080d58"[1](2c90300080d59)  # "n1 HCA-1" lid 1 4xQDR
 *
 * and with --ports a line for each port:
 *
 *     CA 1 1 0x0002c90300080d59 4x QDR - SW 9 1 0x0002c90200417670 ( 'n1 HCA-1' - 'leaf1' )
 *
 * Lines of any other kind are progress reports, warnings and headings, and are passed over. */
#include "topo/fabric/subnet.h"

#include "base/integer.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

static const struct opening {
    const char *word;
    enum fab_subnet_kind kind;
    bool one_line;
} openings[] = {
    {"Switch", FAB_SUBNET_SWITCH, false}, {"Ca", FAB_SUBNET_ADAPTER, false},
    {"Hca", FAB_SUBNET_ADAPTER, false},   {"Rt", FAB_SUBNET_ROUTER, false},
    {"SW", FAB_SUBNET_SWITCH, true},      {"CA", FAB_SUBNET_ADAPTER, true},
    {"RT", FAB_SUBNET_ROUTER, true},
};

/* One of those words, and then a number. */
static const struct opening *opening_of(const char *line)
{
    size_t length = strcspn(line, BLANKS);
    if (!isdigit((unsigned char)line[length + strspn(line + length, BLANKS)]))
        return NULL;
    for (size_t i = 0; i < FAB_LENGTH(openings); i++)
        if (strlen(openings[i].word) == length && strncmp(line, openings[i].word, length) == 0)
            return &openings[i];
    return NULL;
}

/* Finds "4xNDR" or "4x NDR" in `text`. The rates are a lane's, after line coding. */
static double rate_in(const char *text)
{
    static const struct {
        const char *name;
        double gigabits;
    } speeds[] = {{"SDR", 2},  {"DDR", 4},  {"QDR", 8},   {"FDR10", 10}, {"FDR", 13.64},
                  {"EDR", 25}, {"HDR", 50}, {"NDR", 100}, {"XDR", 200}};

    while (*(text += strcspn(text, DIGITS))) {
        char *end;
        unsigned long lanes = strtoul(text, &end, 10);
        text = end;
        if (*text != 'x' || lanes > 16)
            continue;
        const char *speed = text + 1 + strspn(text + 1, BLANKS);
        for (size_t i = 0; i < FAB_LENGTH(speeds); i++)
            if (strncmp(speed, speeds[i].name, strlen(speeds[i].name)) == 0)
                return (double)lanes * speeds[i].gigabits * 1e9;
    }
    return 0;
}

/* Cuts out what lies between the first quote and the next, or the last. NULL without a pair. */
static char *take_quoted(char **rest, char quote, bool to_last)
{
    char *open = strchr(*rest, quote);
    char *close = !open ? NULL : to_last ? strrchr(open + 1, quote) : strchr(open + 1, quote);
    if (!close)
        return NULL;
    *open = *close = '\0';
    *rest = close + 1;
    return open + 1;
}

/* Reads "[3]", and the "(guid)" that may come before the comment. */
static bool read_end(const char *text, struct fab_subnet_end *end)
{
    text += strspn(text, BLANKS);
    size_t digits = *text == '[' ? strspn(text + 1, DIGITS) : 0;
    if (digits == 0 || digits > 4 || text[digits + 1] != ']')
        return false;
    end->port = (int)strtol(text + 1, NULL, 10);
    text += strcspn(text, "(#");
    end->guid = *text == '(' ? strtoull(text + 1, NULL, 16) : 0;
    return true;
}

static fab_status read_heading(struct fab_subnet *subnet, char *line, enum fab_subnet_kind kind,
                               int *current)
{
    const char *id = take_quoted(&line, '"', false), *description = take_quoted(&line, '"', true);
    if (!id || !*id)
        return fab_fail(FAB_ERR_SETTING, "a node needs its id in double quotes");
    struct fab_subnet_node node = {id, description ? description : "", kind, .listed = true};
    return fab_subnet_meet(subnet, node, current);
}

static fab_status read_link(struct fab_subnet *subnet, char *line, int current)
{
    struct fab_subnet_link link = {.ends[0].node = current};
    char *rest = line;
    const char *id = take_quoted(&rest, '"', false);
    if (!id || !*id || !read_end(line, &link.ends[0]) || !read_end(rest, &link.ends[1]))
        return fab_fail(FAB_ERR_SETTING, "a link must read [port] \"node\"[port]");
    if (current < 0)
        return fab_fail(FAB_ERR_SETTING, "a link comes before any Switch or Ca line");

    const char *description = take_quoted(&rest, '"', true);
    struct fab_subnet_node peer = {id, description ? description : "", .kind = FAB_SUBNET_ADAPTER};
    if (strncmp(id, "S-", 2) == 0)
        peer.kind = FAB_SUBNET_SWITCH;
    else if (strncmp(id, "R-", 2) == 0)
        peer.kind = FAB_SUBNET_ROUTER;
    link.rate = rate_in(rest);
    FAB_TRY(fab_subnet_meet(subnet, peer, &link.ends[1].node));
    return fab_subnet_add_link(subnet, link);
}

static char *take_word(char **rest)
{
    char *word = *rest + strspn(*rest, BLANKS), *end = word + strcspn(word, BLANKS);
    *rest = end + (*end != '\0');
    *end = '\0';
    return word;
}

/* Reads "CA lid port guid". */
static bool take_port(char **rest, struct fab_subnet_node *node, struct fab_subnet_end *end)
{
    const struct opening *opening = opening_of(*rest + strspn(*rest, BLANKS));
    uint64_t port;
    take_word(rest);
    take_word(rest);
    if (!opening || !fab_text_to_count(take_word(rest), 9999, &port))
        return false;
    char *after;
    *node = (struct fab_subnet_node){take_word(rest), "", .kind = opening->kind};
    *end = (struct fab_subnet_end){.port = (int)port, .guid = strtoull(node->id, &after, 16)};
    return after != node->id && *after == '\0';
}

static fab_status read_port_line(struct fab_subnet *subnet, char *line)
{
    struct fab_subnet_node nodes[2];
    struct fab_subnet_link link;
    char *rest = line, *descriptions = take_quoted(&rest, '\'', true);
    char *second = descriptions ? strstr(descriptions, "' - '") : NULL, *far = strchr(line, '-');
    if (far)
        *far++ = '\0';
    if (!descriptions || !take_port(&line, &nodes[0], &link.ends[0]) ||
        (far && (!second || !take_port(&far, &nodes[1], &link.ends[1]))))
        return fab_fail(FAB_ERR_SETTING, "a port must read: type, LID, port, GUID, width, speed, "
                                         "the far end if any, and descriptions in quotes");
    nodes[0].description = descriptions;
    nodes[0].listed = true;
    FAB_TRY(fab_subnet_meet(subnet, nodes[0], &link.ends[0].node));
    if (!far)
        return FAB_OK;

    *second = '\0';
    nodes[1].description = second + strlen("' - '");
    link.rate = rate_in(line);
    FAB_TRY(fab_subnet_meet(subnet, nodes[1], &link.ends[1].node));
    return fab_subnet_add_link(subnet, link);
}

static fab_status read_all(struct fab_subnet *subnet, struct fab_fabric *fabric, char *text,
                           int *number)
{
    int current = -1;
    for (*number = 1; text; ++*number) {
        char *line = fab_text_trim(strsep(&text, "\n"));
        const struct opening *opening = opening_of(line);
        if (opening) {
            FAB_TRY(opening->one_line ? read_port_line(subnet, line)
                                      : read_heading(subnet, line, opening->kind, &current));
        } else if (*line == '[' && line[1 + strspn(line + 1, DIGITS)] == ']') {
            FAB_TRY(read_link(subnet, line, current));
        }
    }
    *number = 0;
    return fab_subnet_to_fabric(subnet, fabric);
}

fab_status fab_ibnetdiscover_read(struct fab_fabric *fabric, char *text, int *line)
{
    struct fab_subnet subnet = {0};
    fab_status status = read_all(&subnet, fabric, text, line);
    fab_subnet_destroy(&subnet);
    return status;
}

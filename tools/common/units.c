#include "tools/common/units.h"

#include "base/integer.h"
#include "base/text.h"
#include "tools/common/command.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int tool_parse_count(const char *option, const char *text, int least, int most, int otherwise)
{
    uint64_t value = otherwise;
    if (text && (!fab_text_to_count(text, most, &value) || value < (uint64_t)least))
        tool_refuse("--%s is \"%.100s\", but must be a number from %d to %d", option, text, least,
                    most);
    return (int)value;
}

/* Moves `*text` past a number and the spaces after it. NaN if there is none. */
static double take_number(const char **text)
{
    if (!isdigit((unsigned char)**text) && **text != '.')
        return NAN;
    char *end;
    double value = strtod(*text, &end);
    if (end == *text)
        return NAN;
    *text = end + strspn(end, " ");
    return value;
}

/* NaN if `unit` is no unit of rate. A capital B is for bytes. */
static double bits_in(const char *unit)
{
    static const char prefixes[] = "kmgt";
    static const char *const bits[] = {"", "b", "bit", "bps", "b/s", "bit/s"};
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (!prefix)
        return NAN;
    double scale = pow(1000, (double)(prefix - prefixes + 1));
    if (strcmp(++unit, "B") == 0 || strcmp(unit, "B/s") == 0 || strcmp(unit, "Bps") == 0)
        return 8 * scale;
    for (size_t i = 0; i < FAB_LENGTH(bits); i++)
        if (strcasecmp(unit, bits[i]) == 0)
            return scale;
    return NAN;
}

double tool_parse_rate(const char *option, const char *text, double otherwise)
{
    if (!text)
        return otherwise;
    const char *unit = text;
    double number = take_number(&unit), rate = number * bits_in(unit);
    if (!(rate >= 1e3 && rate <= 1e15))
        tool_refuse("--%s has \"%.100s\", but needs bits a second from 1k to 1000T, with a prefix, "
                    "as in 200G or 50mbit",
                    option, text);
    return rate;
}

double tool_parse_latency(const char *option, const char *text)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    const char *unit = text;
    double number = take_number(&unit), seconds = number == 0 && !*unit ? 0 : NAN;
    for (size_t i = 0; i < FAB_LENGTH(units); i++)
        if (strcasecmp(unit, units[i]) == 0)
            seconds = number / pow(1000, (double)i);
    if (!(seconds <= 60))
        tool_refuse("--%s is \"%.100s\", but must be 0, or up to 60s with a unit, as in 2us",
                    option, text);
    return seconds;
}

double tool_parse_ratio(const char *option, const char *text)
{
    const char *rest = text;
    double ratio = take_number(&rest);
    if (*rest == ':') {
        rest++;
        ratio /= take_number(&rest);
    }
    if (*rest || !(ratio >= 0.001 && ratio <= 1000))
        tool_refuse("--%s is \"%.100s\", but must be a ratio from 0.001 to 1000, as in 2 or 3:1",
                    option, text);
    return ratio;
}

static struct tool_words scaled(double value, double step, const char *const *units)
{
    for (; value >= step && units[1]; units++)
        value /= step;
    struct tool_words words;
    snprintf(words.text, sizeof words.text, "%.4g %s", value, *units);
    return words;
}

struct tool_words tool_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};
    return scaled(bytes, 1024, units);
}

struct tool_words tool_rate(double bits_per_second)
{
    static const char *const units[] = {"bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s", NULL};
    return scaled(bits_per_second, 1000, units);
}

struct tool_words tool_seconds(double seconds)
{
    static const char *const units[] = {"us", "ms", "s", NULL};
    return scaled(seconds * 1e6, 1000, units);
}

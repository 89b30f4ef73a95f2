/* Quantities on the command line and in tables. The parsers refuse what they cannot read. */
#ifndef FAB_TOOLS_COMMON_UNITS_H
#define FAB_TOOLS_COMMON_UNITS_H

#include <stdint.h>

/* These two give `otherwise` if `text` is NULL. */
int tool_parse_count(const char *option, const char *text, int least, int most, int otherwise);
double tool_parse_rate(const char *option, const char *text, double otherwise); /* bits a second */

double tool_parse_latency(const char *option, const char *text); /* seconds */
double tool_parse_ratio(const char *option, const char *text);   /* 2, 1.5, 3:1 */

struct tool_words {
    char text[32];
};

struct tool_words tool_bytes(double bytes);
struct tool_words tool_rate(double bits_per_second);
struct tool_words tool_seconds(double seconds);

#endif

/* Quantities on the command line and in tables. The parsers refuse what they cannot read. */
#ifndef FAB_TOOLS_TOPO_UNITS_H
#define FAB_TOOLS_TOPO_UNITS_H

#include <stdint.h>

/* These two give `otherwise` if `text` is NULL. */
int topo_parse_count(const char *option, const char *text, int least, int most, int otherwise);
double topo_parse_rate(const char *option, const char *text, double otherwise); /* bits a second */

double topo_parse_latency(const char *option, const char *text); /* seconds */
double topo_parse_ratio(const char *option, const char *text);   /* 2, 1.5, 3:1 */

struct topo_words {
    char text[32];
};

struct topo_words topo_bytes(double bytes);
struct topo_words topo_rate(double bits_per_second);
struct topo_words topo_seconds(double seconds);

#endif

/* Prints the NIC that each of a host's ranks would choose.
 *   usage: choose HOST-FILE|live RANKS DEVICE[/INTERFACE]... */
#include "base/status.h"
#include "topo/host/nic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    enum { MOST = 16 };
    struct fab_nic_name usable[MOST];
    int count = argc - 3;
    if (count < 0 || count > MOST)
        return 2;
    for (int i = 0; i < count; i++) {
        char *rest = argv[3 + i], *device = strsep(&rest, "/");
        usable[i] = (struct fab_nic_name){*device ? device : NULL, rest};
    }

    const char *file = strcmp(argv[1], "live") == 0 ? NULL : argv[1];
    int ranks = (int)strtol(argv[2], NULL, 10), chosen;
    for (int rank = 0; rank < ranks; rank++) {
        if (fab_nic_choose(file, usable, count, rank, ranks, &chosen) != FAB_OK) {
            fprintf(stderr, "%s\n", fab_error_get());
            return 1;
        }
        printf("%s%c", usable[chosen].device ? usable[chosen].device : usable[chosen].interface,
               rank + 1 < ranks ? ' ' : '\n');
    }
    return 0;
}

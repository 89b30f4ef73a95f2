/* For the launch benchmark, which sets REPORT_MEMORY. */
#ifndef FAB_TESTS_LAUNCHER_MEMORY_H
#define FAB_TESTS_LAUNCHER_MEMORY_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The proportional set size, which counts a shared page once over all who share it. */
static inline void print_memory_of(const char *role, pid_t pid)
{
    char path[64], line[128];
    snprintf(path, sizeof path, "/proc/%d/smaps_rollup", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Pss:", 4) == 0)
            printf("%s %s", role, line);
    fclose(file);
}

/* Returns whether it printed. If so, the caller stays until every rank has measured. */
static inline bool report_memory(int rank)
{
    if (!getenv("REPORT_MEMORY"))
        return false;
    print_memory_of("rank", getpid());
    if (rank == 0)
        print_memory_of("daemon", getppid());
    return true;
}

#endif

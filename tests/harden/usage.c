#include "tests/harden/usage.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static size_t count_entries(const char *path)
{
    DIR *folder = opendir(path);
    size_t count = 0;
    if (!folder)
        abort();
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

size_t usage_descriptors(void)
{
    return count_entries("/proc/self/fd") - 1; /* less the folder's own */
}

size_t usage_threads(void)
{
    return count_entries("/proc/self/task");
}

size_t usage_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    size_t count = 0;
    if (!maps)
        abort();
    for (int letter; (letter = getc(maps)) != EOF;)
        count += letter == '\n';
    fclose(maps);
    return count;
}

size_t usage_heap_kib(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (heap.uordblks + heap.hblkhd) / 1024;
}

size_t usage_resident_kib(void)
{
    char line[128], *second;
    FILE *pages = fopen("/proc/self/statm", "re");
    if (!pages || !fgets(line, sizeof line, pages))
        abort();
    fclose(pages);
    (void)strtoul(line, &second, 10);
    return strtoul(second, NULL, 10) * sysconf(_SC_PAGESIZE) / 1024;
}

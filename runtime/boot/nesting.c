#include "runtime/boot/nesting.h"

#include "base/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The variables that give a process its place in a job. */
static const char *const names[] = {"PMIX_NAMESPACE", "PMIX_RANK", "RANK", "WORLD_SIZE",
                                    "TORCHELASTIC_RUN_ID"};
enum { PMIX_NAMES = 0x03, TORCH_NAMES = 0x1c, ALL_NAMES = PMIX_NAMES | TORCH_NAMES };

static FILE *open_proc(pid_t process, const char *file)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)process, file);
    return fopen(path, "re");
}

/* A bit for each name that `process` started with another value of than we have now. */
static unsigned differences(pid_t process)
{
    FILE *file = open_proc(process, "environ");
    if (!file)
        return ALL_NAMES;
    unsigned different = 0;
    for (size_t i = 0; i < FAB_LENGTH(names); i++)
        different |= (unsigned)(getenv(names[i]) != NULL) << i;

    char *entry = NULL;
    size_t capacity = 0;
    while (getdelim(&entry, &capacity, '\0', file) > 0) {
        char *value = entry;
        const char *name = strsep(&value, "=");
        for (size_t i = 0; value && i < FAB_LENGTH(names); i++) {
            const char *ours = strcmp(name, names[i]) == 0 ? getenv(name) : NULL;
            if (ours && strcmp(ours, value) == 0)
                different &= ~(1U << i);
        }
    }
    free(entry);
    fclose(file);
    return different;
}

/* 0 if there is none to be seen. */
static pid_t parent_of(pid_t process)
{
    FILE *file = open_proc(process, "status");
    if (!file)
        return 0;
    char line[256];
    pid_t parent = 0;
    while (parent == 0 && fgets(line, sizeof line, file))
        if (strncmp(line, "PPid:", 5) == 0)
            parent = (pid_t)strtol(line + 5, NULL, 10);
    fclose(file);
    return parent;
}

enum fab_nearest fab_nearest_launcher(void)
{
    unsigned different = 0;
    for (pid_t process = getpid(); process > 0; process = parent_of(process)) {
        different = differences(process);
        if (different)
            break;
    }
    bool pmix = different & PMIX_NAMES, torch = different & TORCH_NAMES;
    return pmix == torch ? FAB_NEAREST_UNKNOWN : pmix ? FAB_NEAREST_PMIX : FAB_NEAREST_TORCH;
}

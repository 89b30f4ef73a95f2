#include "base/process_stat.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The numbers of fields in proc(5), and the kernel's PF_EXITING. */
enum { STATE = 3, PARENT = 4, GROUP = 5, FLAGS = 9, EXIT_CODE = 52, FLAG_EXITING = 4 };

struct fab_process_stat fab_process_stat_read(pid_t pid)
{
    char path[32], text[2048];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (struct fab_process_stat){0};
    ssize_t got = read(fd, text, sizeof text - 1);
    close(fd);
    text[got > 0 ? got : 0] = '\0';

    const char *fields[EXIT_CODE + 1];
    const char *at = strrchr(text, ')'); /* the name may hold anything, brackets too */
    for (int field = STATE; field <= EXIT_CODE; field++) {
        at = at ? strchr(at + 1, ' ') : NULL;
        fields[field] = at ? at + 1 : "";
    }
    return (struct fab_process_stat){
        .parent = (pid_t)strtol(fields[PARENT], NULL, 10),
        .group = (pid_t)strtol(fields[GROUP], NULL, 10),
        .stopped = *fields[STATE] == 'T' || *fields[STATE] == 't',
        .exiting = strtoul(fields[FLAGS], NULL, 10) & FLAG_EXITING,
        .zombie = *fields[STATE] == 'Z',
        .wait_status = (int)strtol(fields[EXIT_CODE], NULL, 10),
    };
}

/* Pesters every socket that the given processes listen on, and no other.
 *
 *     stranger PID... <OPENING
 *
 * Each gets garbage of many kinds, with and without the bytes of OPENING before it, then a crowd
 * that says nothing or too little. Prints a line for each socket, then "done", and keeps the crowd
 * there until it is killed or a minute has passed. */
#include "base/integer.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

enum { CROWD = 100, OPENING_MAX = 256, GARBAGE_MAX = 100000, FIELDS_MAX = 10 };

struct target {
    int type;
    socklen_t length;
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
        struct sockaddr_un local;
    };
};

static char message[OPENING_MAX + GARBAGE_MAX];
static size_t opening_bytes;

static int call(const struct target *target)
{
    int fd = socket(target->any.sa_family, target->type, 0);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){5, 0}, sizeof(struct timeval));
    if (connect(fd, &target->any, target->length) != 0)
        err(1, "cannot connect");
    return fd;
}

/* Gives a listener that answers, or hangs up, the time to read all of it first. */
static void say(const struct target *target, const char *bytes, size_t length)
{
    int fd = call(target);
    send(fd, bytes, length, MSG_NOSIGNAL | MSG_DONTWAIT);
    shutdown(fd, SHUT_WR);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 50000}, sizeof(struct timeval));
    for (char answer[256]; recv(fd, answer, sizeof answer, 0) > 0;)
        continue;
    close(fd);
}

static void pester(const struct target *target)
{
    static const size_t lengths[] = {0, 1, 8, 24, 40, 64, 356, 4096, GARBAGE_MAX};
    char *garbage = message + opening_bytes;
    for (int kind = 0; kind < 3; kind++) {
        for (size_t i = 0; i < GARBAGE_MAX; i++)
            garbage[i] = (char)(kind == 2 ? fab_hash(1, i) : kind * 0xffU);
        for (size_t i = 0; i < FAB_LENGTH(lengths); i++) {
            say(target, garbage, lengths[i]);
            if (opening_bytes > 0)
                say(target, message, opening_bytes + lengths[i]);
        }
    }
    for (int i = 0; i < CROWD; i++) {
        int fd = call(target);
        if (i % 2)
            send(fd, message, opening_bytes + 3, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}

static bool owns(const char *process, const char *inode)
{
    char path[64], wanted[64];
    snprintf(path, sizeof path, "/proc/%s/fd", process);
    snprintf(wanted, sizeof wanted, "socket:[%s]", inode);
    DIR *folder = opendir(path);
    if (!folder)
        err(1, "%s", path);
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        char link[64] = "";
        found = readlinkat(dirfd(folder), entry->d_name, link, sizeof link - 1) > 0 &&
                strcmp(link, wanted) == 0;
    }
    closedir(folder);
    return found;
}

/* Both give the inode of a row that is a listener, else NULL. */
static const char *parse_tcp(char **field, struct target *target)
{
    if (!field[9] || strcmp(field[3], "0A") != 0)
        return NULL;
    uint32_t words[4] = {0};
    size_t count = fab_min(strcspn(field[1], ":") / 8, 4);
    for (size_t i = 0; i < count; i++) {
        char digits[9] = "";
        memcpy(digits, field[1] + 8 * i, 8);
        words[i] = strtoul(digits, NULL, 16);
    }
    uint16_t port = htons(strtoul(field[1] + 8 * count + 1, NULL, 16));
    target->type = SOCK_STREAM;
    target->length = sizeof target->six;
    if (count == 1) { /* connecting to the wildcard address reaches this host */
        target->four = (struct sockaddr_in){AF_INET, port, {words[0]}, {0}};
    } else {
        target->six = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = port};
        memcpy(&target->six.sin6_addr, words, sizeof words);
    }
    return field[9];
}

static const char *parse_unix(char **field, struct target *target)
{
    if (!field[7] || strcmp(field[3], "00010000") != 0 || field[7][0] != '@')
        return NULL;
    target->type = (int)strtol(field[4], NULL, 16);
    target->local.sun_family = AF_UNIX;
    size_t length = strnlen(field[7], sizeof target->local.sun_path);
    memcpy(target->local.sun_path + 1, field[7] + 1, length - 1);
    target->length = offsetof(struct sockaddr_un, sun_path) + length;
    return field[6];
}

/* Reads our own tables, so that a process in another network namespace matches nothing. */
static size_t find(const char *process, const char *table, struct target *targets, size_t room)
{
    char line[512];
    snprintf(line, sizeof line, "/proc/net/%s", table);
    FILE *file = fopen(line, "r");
    size_t count = 0;
    while (file && count < room && fgets(line, sizeof line, file)) {
        char *field[FIELDS_MAX], *rest = NULL;
        for (int i = 0; i < FIELDS_MAX; i++)
            field[i] = strtok_r(i ? NULL : line, " \n", &rest);
        targets[count] = (struct target){0};
        const char *inode = (table[0] == 'u' ? parse_unix : parse_tcp)(field, &targets[count]);
        count += inode && owns(process, inode) && !owns("self", inode); /* not inherited by both */
    }
    if (file)
        fclose(file);
    return count;
}

int main(int argc, char **argv)
{
    static const char *const tables[] = {"tcp", "tcp6", "unix"};
    opening_bytes = fread(message, 1, OPENING_MAX, stdin);
    alarm(60);
    for (int i = 1; i < argc; i++) {
        for (size_t t = 0; t < FAB_LENGTH(tables); t++) {
            struct target targets[16];
            size_t count = find(argv[i], tables[t], targets, FAB_LENGTH(targets));
            for (size_t n = 0; n < count; n++) {
                pester(&targets[n]);
                printf("%s %s\n", argv[i], tables[t]);
            }
        }
    }
    puts("done");
    fflush(stdout);
    return pause();
}

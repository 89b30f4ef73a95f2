#include "launcher/machine.h"

#include "base/integer.h"
#include "launcher/gate.h"
#include "launcher/process.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <limits.h>
#include <netdb.h>
#include <pwd.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

const char *fab_machine_name(void)
{
    static char name[HOST_NAME_MAX + 1];
    if (!*name)
        gethostname(name, sizeof name - 1);
    return name;
}

static bool is_short_for(const char *name, const char *full)
{
    size_t length = strlen(name);
    return strncasecmp(name, full, length) == 0 && (full[length] == '\0' || full[length] == '.');
}

static bool is_own_address(const char *name)
{
    static struct ifaddrs *interfaces;
    struct in_addr v4;
    struct in6_addr v6;
    int family = inet_pton(AF_INET, name, &v4) == 1    ? AF_INET
                 : inet_pton(AF_INET6, name, &v6) == 1 ? AF_INET6
                                                       : AF_UNSPEC;
    if (family == AF_UNSPEC || (!interfaces && getifaddrs(&interfaces) != 0))
        return false;
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next) {
        const void *address = interface->ifa_addr;
        if (!address || interface->ifa_addr->sa_family != family)
            continue;
        if (family == AF_INET
                ? ((const struct sockaddr_in *)address)->sin_addr.s_addr == v4.s_addr
                : IN6_ARE_ADDR_EQUAL(&((const struct sockaddr_in6 *)address)->sin6_addr, &v6))
            return true;
    }
    return false;
}

static bool is_own_name(const char *name)
{
    return is_short_for(name, fab_machine_name()) || is_short_for(fab_machine_name(), name);
}

static bool is_loopback(const char *name)
{
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "127.0.0.1") == 0 ||
           strcmp(name, "::1") == 0;
}

bool fab_machine_is_named(const char *name)
{
    return is_loopback(name) || is_own_name(name) || is_own_address(name);
}

bool fab_machine_is_user(const char *user)
{
    const struct passwd *entry = getpwuid(geteuid());
    return entry && strcmp(entry->pw_name, user) == 0;
}

int fab_machine_processor_count(void)
{
    fab_affinity allowed = {0};
    sched_getaffinity(0, sizeof allowed, allowed);
    return CPU_COUNT_S(sizeof allowed, allowed);
}

/* Containers and namespaces on one kernel have the same boot id. */
static uint64_t identify_processors(int host)
{
    struct {
        char boot_id[40];
        fab_affinity allowed;
    } facts = {0};
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file || !fgets(facts.boot_id, sizeof facts.boot_id, file))
        snprintf(facts.boot_id, sizeof facts.boot_id, "%d", host);
    if (file)
        fclose(file);
    sched_getaffinity(0, sizeof facts.allowed, facts.allowed);

    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof facts; i++)
        hash = fab_hash(hash, ((const unsigned char *)&facts)[i]);
    return hash;
}

/* The name that the user gave, unless it means nothing to the other hosts: an ssh alias, say. */
static const char *meeting_address(const struct fab_job *job)
{
    const char *given = job->hosts.items[0];
    if (job->hosts.count == 1)
        return "127.0.0.1";
    if (is_loopback(given))
        return fab_machine_name();
    if (is_own_name(given))
        return given;
    struct addrinfo *found;
    if (getaddrinfo(given, NULL, NULL, &found) != 0)
        return fab_machine_name();
    freeaddrinfo(found);
    return given;
}

/* An IPv6 socket claims the port in both families. */
static fab_status find_free_port(int32_t *port)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v6.sin6_family = AF_INET6};
    int fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        fd = socket(address.any.sa_family = AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    socklen_t length = sizeof address;
    bool found = fd >= 0 && bind(fd, &address.any, length) == 0 &&
                 getsockname(fd, &address.any, &length) == 0;
    fab_status status = found ? FAB_OK : fab_fail_errno("cannot find a port for MASTER_PORT");
    *port = ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
    if (fd >= 0)
        close(fd);
    return status;
}

fab_status fab_machine_describe(const struct fab_job *job, int host, struct fab_arrival *arrival)
{
    memset(arrival, 0, sizeof *arrival);
    arrival->processors = identify_processors(host);
    if (host != 0)
        return FAB_OK;
    snprintf(arrival->meeting.address, sizeof arrival->meeting.address, "%s", meeting_address(job));
    return find_free_port(&arrival->meeting.port);
}

fab_status fab_machine_reserve_descriptors(const struct fab_job *job, int ranks, int branches)
{
    /* A rank has two pipes and a PMIx socket; a branch has three pipes. */
    enum { OWN = 32 + FAB_GATE_DESCRIPTORS };
    rlim_t needed = OWN + 3 * (rlim_t)(ranks + branches);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return fab_fail_errno("cannot read the limit on open files");
    if (limit.rlim_max < needed)
        return fab_fail(FAB_ERR_SYSTEM,
                        "%d rank%s need %llu open files, but the hard limit is %llu; raise it "
                        "(ulimit -Hn)",
                        ranks, fab_plural(ranks), (unsigned long long)needed,
                        (unsigned long long)limit.rlim_max);

    /* Enough for a rank to talk to all others. Not the most, which slows programs that close every
     * possible descriptor. */
    rlim_t ample = 1024 + 4 * (rlim_t)job->size;
    limit.rlim_cur = fab_clamp(ample, limit.rlim_cur, limit.rlim_max);
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        return fab_fail_errno("cannot raise the limit on open files");
    return FAB_OK;
}

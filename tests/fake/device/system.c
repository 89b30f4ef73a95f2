/* What a fake host says of itself. The linker's --wrap sends these calls here. */
#include "tests/fake/device/parts.h"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name

WRAP(freeifaddrs);
WRAP(gethostname);
WRAP(getifaddrs);
WRAP(getrlimit);
WRAP(if_indextoname);
WRAP(munmap);
WRAP(pthread_create);
WRAP(sched_getaffinity);
WRAP(shutdown);

enum { INTERFACES_MAX = 1 + FAKE_DEVICES_MAX * FAKE_PORTS_MAX, FIRST_INDEX = 1000 };

static _Thread_local struct fake_host *this_host;

void fake_enter(struct fake_host *host)
{
    this_host = host;
}

struct fake_host *fake_this_host(void)
{
    return this_host;
}

struct start {
    void *(*function)(void *);
    void *argument;
    struct fake_host *host;
};

static void *start_on_host(void *argument)
{
    struct start start = *(struct start *)argument;
    free(argument);
    this_host = start.host;
    return start.function(start.argument);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument)
{
    struct start *start = fake_allocate(sizeof *start);
    *start = (struct start){function, argument, this_host};
    int error = __real_pthread_create(thread, attributes, start_on_host, start);
    if (error)
        free(start);
    return error;
}

int __wrap_gethostname(char *name, size_t size)
{
    if (!this_host)
        return __real_gethostname(name, size);
    snprintf(name, size, "%s", this_host->name);
    return 0;
}

int __wrap_getrlimit(__rlimit_resource_t resource, struct rlimit *limit)
{
    if (!this_host || resource != RLIMIT_MEMLOCK)
        return __real_getrlimit(resource, limit);
    *limit = (struct rlimit){this_host->memlock, this_host->memlock};
    return 0;
}

/* Ranks that think they share one core sleep and do not spin, so many jobs can run at once. */
int __wrap_sched_getaffinity(pid_t process, size_t bytes, cpu_set_t *cpus)
{
    if (!this_host)
        return __real_sched_getaffinity(process, bytes, cpus);
    CPU_ZERO_S(bytes, cpus);
    CPU_SET_S(0, bytes, cpus);
    return 0;
}

int __wrap_shutdown(int fd, int how)
{
    if (!this_host)
        return __real_shutdown(fd, how);
    FAKE_LOCK(this_host->fabric);
    if (!this_host->holds_hangups || this_host->hangup_count == FAKE_HANGUPS_MAX)
        return __real_shutdown(fd, how);
    this_host->hangups[this_host->hangup_count++] = dup(fd);
    return 0;
}

void fake_hold_hangups(struct fake_host *host, bool holds)
{
    FAKE_LOCK(host->fabric);
    host->holds_hangups = holds;
    while (!holds && host->hangup_count > 0)
        close(host->hangups[--host->hangup_count]);
}

int __wrap_munmap(void *base, size_t bytes)
{
    if (this_host)
        fake_note_unmapped(this_host, base, bytes);
    return __real_munmap(base, bytes);
}

unsigned fake_interface_index(const struct fake_port *port)
{
    size_t device = port->device - port->device->host->devices;
    return *port->interface ? FIRST_INDEX + device * FAKE_PORTS_MAX + port->number - 1 : 0;
}

char *__wrap_if_indextoname(unsigned index, char name[IF_NAMESIZE])
{
    if (!this_host || index < FIRST_INDEX)
        return __real_if_indextoname(index, name);
    index -= FIRST_INDEX;
    const struct fake_device *device = &this_host->devices[index / FAKE_PORTS_MAX];
    return memcpy(name, device->ports[index % FAKE_PORTS_MAX].interface, IF_NAMESIZE);
}

struct interface {
    struct ifaddrs entry;
    struct sockaddr_in address, mask;
};

static void describe(struct interface *interface, char *name, in_addr_t address)
{
    interface->address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {address}};
    interface->mask = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(0xffff0000)}};
    interface->entry = (struct ifaddrs){.ifa_name = name,
                                        .ifa_flags = IFF_UP | IFF_RUNNING,
                                        .ifa_addr = (struct sockaddr *)&interface->address,
                                        .ifa_netmask = (struct sockaddr *)&interface->mask};
}

/* Only loopback addresses are told, so that no test can reach beyond this machine. */
static in_addr_t loopback_address(const struct fake_port *port)
{
    for (int index = 0; index < FAKE_GIDS; index++) {
        struct in6_addr ip;
        memcpy(&ip, &port->gids[index].gid, sizeof ip);
        if (IN6_IS_ADDR_V4MAPPED(&ip) && ip.s6_addr[12] == IN_LOOPBACKNET)
            return ip.s6_addr32[3];
    }
    return 0;
}

int __wrap_getifaddrs(struct ifaddrs **list)
{
    static char management[] = "admin0";
    if (!this_host)
        return __real_getifaddrs(list);
    FAKE_LOCK(this_host->fabric);
    struct interface *last = fake_allocate(INTERFACES_MAX * sizeof *last);
    describe(last, management, htonl(0x7f630001 + this_host->index));
    *list = &last->entry;
    for (int i = 0; i < this_host->device_count * FAKE_PORTS_MAX; i++) {
        struct fake_port *port = &this_host->devices[i / FAKE_PORTS_MAX].ports[i % FAKE_PORTS_MAX];
        if (!loopback_address(port))
            continue;
        last->entry.ifa_next = &last[1].entry;
        describe(++last, port->interface, loopback_address(port));
    }
    return 0;
}

void __wrap_freeifaddrs(struct ifaddrs *list)
{
    if (this_host)
        free(list);
    else
        __real_freeifaddrs(list);
}

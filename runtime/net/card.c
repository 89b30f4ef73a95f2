#include "runtime/net/roster.h"

#include "base/integer.h"
#include "base/processor.h"
#include "runtime/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A want of descriptors must not pass for a want of /proc: the rank would seem on another host. */
static fab_status find_kernel_key(const char *host, uint64_t *key)
{
    char boot_id[64] = "";
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
        return fab_fail_errno("cannot read the kernel's boot id");
    bool known = fd >= 0 && read(fd, boot_id, sizeof boot_id - 1) > 0;
    if (fd >= 0)
        close(fd);
    *key = fab_hash_text(0, known ? boot_id : host);
    return FAB_OK;
}

/* The set only has to tell few cores from many, so high numbers wrap round. */
static void find_cpus(uint64_t words[FAB_CPU_WORDS])
{
    cpu_set_t allowed;
    bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (!known || CPU_ISSET(cpu, &allowed))
            words[cpu / 64 % FAB_CPU_WORDS] |= UINT64_C(1) << cpu % 64;
}

/* A hash of the list of the CPUs that share its last-level cache, or 0. */
static uint64_t cache_of(int cpu)
{
    for (int index = 3; index >= 2; index--) {
        char path[96], sharers[256] = "";
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cache/index%d/shared_cpu_list",
                 cpu, index);
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        bool known = fd >= 0 && read(fd, sharers, sizeof sharers - 1) > 0;
        if (fd >= 0)
            close(fd);
        if (known)
            return fab_hash_text(0, sharers);
    }
    return 0;
}

/* It goes by the first and last CPUs that it may use, since asking of all would slow the start. */
static uint64_t find_cache_key(void)
{
    cpu_set_t allowed;
    int first = 0, last = CPU_SETSIZE - 1;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 0;
    while (first < last && !CPU_ISSET(first, &allowed))
        first++;
    while (last > first && !CPU_ISSET(last, &allowed))
        last--;
    uint64_t key = cache_of(first);
    return last == first || cache_of(last) == key ? key : 0;
}

fab_status fab_card_init(struct fab_card *card, unsigned transports, uint64_t agreement)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);

    memset(card, 0, sizeof *card);
    card->wire_version = FAB_WIRE_VERSION;
    card->transports = transports;
    card->agreement = agreement;
    memcpy(card->host, host, sizeof card->host - 1);
    card->process_space = fab_process_space();
    card->pid = getpid();
    find_cpus(card->cpus);
    card->cache_key = find_cache_key();
    card->has_small_cache = fab_processor_has_small_cache();

    /* Abstract sockets belong to a network namespace. The name tells apart machines that were
     * cloned from one snapshot, and so have one boot id. */
    struct stat network;
    FAB_TRY(find_kernel_key(host, &card->kernel_key));
    card->host_key = fab_hash_text(card->kernel_key, host);
    if (stat("/proc/self/ns/net", &network) == 0)
        card->host_key = fab_hash(card->host_key, network.st_ino);
    return FAB_OK;
}

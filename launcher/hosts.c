#include "launcher/hosts.h"

#include "base/hostlist.h"
#include "base/text.h"
#include "launcher/machine.h"

#include <arpa/inet.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS          "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "._-"

static bool is_made_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* With or without a zone, as in fe80::1%eth0. */
static bool is_ipv6_address(const char *name)
{
    char address[INET6_ADDRSTRLEN] = "";
    struct in6_addr parsed;
    size_t length = strcspn(name, "%");
    if (length >= sizeof address ||
        (name[length] && !is_made_of(name + length + 1, NAME_CHARACTERS)))
        return false;
    memcpy(address, name, length);
    return inet_pton(AF_INET6, address, &parsed) == 1;
}

static fab_status check_length(const char *name)
{
    if (name && strnlen(name, FAB_HOSTLIST_NAME_MAX + 1) > FAB_HOSTLIST_NAME_MAX)
        return fab_fail(FAB_ERR_SETTING, "\"%.40s...\" is longer than the limit of %d characters",
                        name, FAB_HOSTLIST_NAME_MAX);
    return FAB_OK;
}

/* Both go on the remote shell's command line, where a leading dash would make an option. */
fab_status fab_hosts_check_names(const char *name, const char *user)
{
    FAB_TRY(check_length(name));
    FAB_TRY(check_length(user));
    bool plain = is_made_of(name, NAME_CHARACTERS) && !is_made_of(name, DIGITS) && *name != '-' &&
                 *name != '.';
    if (!plain && !is_ipv6_address(name))
        return fab_fail(FAB_ERR_SETTING, "\"%.100s\" is not a host name or address", name);
    if (user && (!*user || *user == '-' || !is_made_of(user, NAME_CHARACTERS "@")))
        return fab_fail(FAB_ERR_SETTING, "\"%.100s\" is not a user name", user);
    return FAB_OK;
}

static int compare_names(const void *left, const void *right)
{
    return strcasecmp(((const struct fab_host *)left)->name,
                      ((const struct fab_host *)right)->name);
}

struct fab_host *fab_hosts_find(const struct fab_hosts *hosts, const char *name)
{
    struct fab_host key = {.name = (char *)name};
    struct fab_host **found = tfind(&key, &hosts->by_name, compare_names);
    return found ? *found : fab_machine_is_named(name) ? hosts->local : NULL;
}

static struct fab_host *append(struct fab_hosts *hosts, const char *name, const char *user)
{
    struct fab_host *host = fab_allocate(1, sizeof *host);
    host->name = fab_copy(name);
    host->user = user ? fab_copy(user) : NULL;
    if (fab_machine_is_named(name) && (!user || fab_machine_is_user(user))) {
        host->is_local = true;
        hosts->local = host;
    }
    hosts->items = fab_grow(hosts->items, hosts->count, sizeof(struct fab_host *));
    hosts->items[hosts->count++] = host;
    fab_insist(tsearch(host, &hosts->by_name, compare_names), "index the hosts");
    return host;
}

fab_status fab_hosts_add(struct fab_hosts *hosts, const char *name, struct fab_host_traits traits)
{
    FAB_TRY(fab_hosts_check_names(name, traits.user));
    if (++hosts->mentions > FAB_JOB_RANKS_MAX)
        return fab_fail(FAB_ERR_SETTING, "hosts are named more often than the limit of %d times",
                        FAB_JOB_RANKS_MAX);
    struct fab_host *host = fab_hosts_find(hosts, name);
    if (!host && hosts->count == FAB_HOSTLIST_MAX)
        return fab_fail(FAB_ERR_SETTING, "there are more hosts than the limit of %d",
                        FAB_HOSTLIST_MAX);
    if (!host)
        host = append(hosts, name, traits.user);
    if (strcmp(host->user ? host->user : "", traits.user ? traits.user : "") != 0)
        return fab_fail(FAB_ERR_SETTING, "%s was named before with another user", name);
    if (host->max_slots && traits.max_slots && host->max_slots != traits.max_slots)
        return fab_fail(FAB_ERR_SETTING, "%s was named before with max_slots=%d", name,
                        host->max_slots);

    int slots = traits.slots ? traits.slots : traits.max_slots;
    host->slots += slots ? slots : 1;
    host->uncounted += !slots;
    host->max_slots = traits.max_slots ? traits.max_slots : host->max_slots;
    if (host->max_slots && host->slots > host->max_slots)
        return fab_fail(FAB_ERR_SETTING, "%s has %d slots, more than its max_slots=%d", name,
                        host->slots, host->max_slots);
    if (host->slots > FAB_HOST_RANKS_MAX)
        return fab_fail(FAB_ERR_SETTING, "%s has more slots than the limit of %d", name,
                        FAB_HOST_RANKS_MAX);
    return FAB_OK;
}

struct addition {
    struct fab_hosts *hosts;
    struct fab_host_traits traits;
};

static fab_status add_one(const char *name, void *context)
{
    struct addition *addition = context;
    return fab_hosts_add(addition->hosts, name, addition->traits);
}

fab_status fab_hosts_add_range(struct fab_hosts *hosts, const char *range,
                               struct fab_host_traits traits)
{
    return fab_hostlist_expand(range, add_one, &(struct addition){hosts, traits});
}

static void free_host(void *item)
{
    struct fab_host *host = item;
    free(host->name);
    free(host->user);
    free(host);
}

void fab_hosts_clear(struct fab_hosts *hosts)
{
    tdestroy(hosts->by_name, free_host);
    free(hosts->items);
    *hosts = (struct fab_hosts){0};
}

fab_status fab_hosts_parse_slots(const char *text, int *slots)
{
    uint64_t value;
    if (!fab_text_to_count(text, FAB_HOST_RANKS_MAX, &value) || value == 0)
        return fab_fail(FAB_ERR_SETTING, "\"%.40s\" is not a number of slots from 1 to %d", text,
                        FAB_HOST_RANKS_MAX);
    *slots = (int)value;
    return FAB_OK;
}

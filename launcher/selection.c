#include "launcher/selection.h"

#include "base/hostlist.h"
#include "base/text.h"
#include "launcher/job.h"

#include <stdlib.h>
#include <string.h>

struct choice {
    struct fab_hosts *hosts;
    bool include;
    bool *listed;      /* by slot number */
    int count, beyond; /* of the listed slots; one past the highest. Both 0 for whole hosts. */
};

static fab_status read_slots(struct choice *choice, char *slots)
{
    memset(choice->listed, 0, choice->beyond * sizeof *choice->listed);
    choice->count = choice->beyond = 0;
    while (slots) {
        const char *text = fab_text_trim(strsep(&slots, ","));
        uint64_t slot;
        if (!fab_text_to_count(text, FAB_HOST_RANKS_MAX - 1, &slot))
            return fab_fail(FAB_ERR_SETTING, "\"%.40s\" is not a slot's number", text);
        choice->count += !choice->listed[slot];
        choice->listed[slot] = true;
        choice->beyond = (int)slot < choice->beyond ? choice->beyond : (int)slot + 1;
    }
    return FAB_OK;
}

/* Until placement begins, `ranks` holds how many of a host's slots are chosen. */
static fab_status choose(const char *name, void *context)
{
    const struct choice *choice = context;
    struct fab_host *host = fab_hosts_find(choice->hosts, name);
    if (!host)
        return fab_fail(FAB_ERR_SETTING, "%s is not among the job's hosts", name);
    if (host->ranks)
        return fab_fail(FAB_ERR_SETTING, "%s is named twice", name);
    if (choice->beyond > host->slots && !(choice->include && host->uncounted))
        return fab_fail(FAB_ERR_SETTING, "%s has no slot %d", name, choice->beyond - 1);
    host->ranks = choice->count ? choice->count : host->slots;
    if (choice->count)
        host->uncounted = 0;

    bool keeps_first_slots = choice->include ? choice->beyond == choice->count
                                             : choice->beyond == host->slots || !choice->count;
    if (!keeps_first_slots)
        fab_say("slot numbers only say how many ranks %s gets; CUDA_VISIBLE_DEVICES picks GPUs",
                name);
    return FAB_OK;
}

fab_status fab_selection_apply(struct fab_hosts *hosts, const char *selection, bool include)
{
    struct choice choice = {hosts, include, fab_allocate(FAB_HOST_RANKS_MAX, sizeof(bool)), 0, 0};
    char *copy = fab_copy(selection);
    fab_status status = FAB_OK;
    for (char *rest = copy; rest && status == FAB_OK;) {
        char *slots = strsep(&rest, "@");
        const char *names = strsep(&slots, ":");
        status = read_slots(&choice, slots);
        if (status == FAB_OK)
            status = fab_hostlist_expand(names, choose, &choice);
    }
    free(copy);
    free(choice.listed);
    if (status != FAB_OK)
        return fab_fail(status, "--%s: %s", include ? "include" : "exclude", fab_last_error());

    for (int i = 0; i < hosts->count; i++) {
        struct fab_host *host = hosts->items[i];
        host->slots = include ? host->ranks : host->slots - host->ranks;
        host->ranks = 0;
    }
    return FAB_OK;
}

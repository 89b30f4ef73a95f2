#include "runtime/net/segment.h"

#include "runtime/net/handshake.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/shared.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Kept until every sharer has had it, even if the owner is done with it sooner. */
struct offer {
    struct fab_list node;
    uint64_t id;
    int fd, takers_left;
};

static void withdraw(struct offer *offer)
{
    fab_list_remove(&offer->node);
    fab_close(&offer->fd);
    free(offer);
}

static struct offer *look_up(const struct fab_net *net, uint64_t id)
{
    fab_list_each (node, &net->offered_segments)
        if (fab_container_of(node, struct offer, node)->id == id)
            return fab_container_of(node, struct offer, node);
    return NULL;
}

bool fab_segment_is_on_offer(const struct fab_net *net, uint64_t id)
{
    return look_up(net, id) != NULL;
}

static fab_status find_offer(struct fab_net *net, uint64_t id, size_t bytes, int sharers,
                             struct offer **found)
{
    if ((*found = look_up(net, id)))
        return FAB_OK;

    int fd;
    FAB_TRY(fab_shared_create(bytes, &fd));
    *found = malloc(sizeof **found);
    if (!*found) {
        close(fd);
        return fab_fail_memory("a shared segment");
    }
    **found = (struct offer){.id = id, .fd = fd, .takers_left = sharers};
    fab_list_append(&net->offered_segments, &(*found)->node);
    return FAB_OK;
}

fab_status fab_segment_hand_out(struct fab_net *net, uint64_t id, size_t bytes, int sharers,
                                int *fd)
{
    struct offer *offer;
    FAB_TRY(find_offer(net, id, bytes, sharers, &offer));
    *fd = fcntl(offer->fd, F_DUPFD_CLOEXEC, 0);
    return *fd >= 0 ? FAB_OK : fab_fail_errno("cannot pass on shared memory");
}

void fab_segment_note_taken(struct fab_net *net, uint64_t id)
{
    struct offer *offer = look_up(net, id);
    if (offer && --offer->takers_left == 0)
        withdraw(offer);
}

void fab_segment_withdraw(struct fab_net *net, uint64_t id)
{
    struct offer *offer = look_up(net, id);
    if (offer)
        withdraw(offer);
}

void fab_segments_withdraw_all(struct fab_net *net)
{
    fab_list_each_safe (node, &net->offered_segments)
        withdraw(fab_container_of(node, struct offer, node));
}

void fab_segment_arrive(struct fab_segment *segment, fab_status status, int fd)
{
    segment->status =
        status == FAB_OK ? fab_shared_map(fd, segment->bytes, &segment->memory) : status;
    if (segment->status != FAB_OK)
        snprintf(segment->error, sizeof segment->error, "%s", fab_last_error());
    else if (segment->descriptor)
        *segment->descriptor = fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

void fab_segment_request(struct fab_net *net, struct fab_segment *segment)
{
    if (segment->owner != net->rank) {
        fab_handshake_fetch_segment(net, segment);
        return;
    }
    int fd = -1;
    fab_status status =
        fab_segment_hand_out(net, segment->id, segment->bytes, segment->sharers, &fd);
    if (status == FAB_OK)
        fab_segment_note_taken(net, segment->id);
    fab_segment_arrive(segment, status, fd);
    fab_close(&fd);
}

void fab_segment_release(struct fab_segment *segment)
{
    if (segment->handshake)
        fab_handshake_end(segment->handshake);
    if (segment->memory)
        munmap(segment->memory, segment->bytes);
    if (segment->descriptor)
        fab_close(segment->descriptor);
    segment->memory = NULL;
}

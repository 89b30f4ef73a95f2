/* The host's side of a handshake. Until its first proof a caller is a stranger, who gets no answer
 * and holds one descriptor for a short while. A rank that is dropped as one simply calls again. */
#include "runtime/net/handshake.h"

#include "base/clock.h"
#include "runtime/net/outsider.h"
#include "runtime/net/setbacks.h"
#include "runtime/net/upkeep.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/socket.h"

#include <stdio.h>
#include <sys/eventfd.h>

#define STRANGER_PATIENCE (30 * FAB_SECOND)
#define ACCEPT_PAUSE      (100 * FAB_MILLISECOND)

enum { STRANGERS_MAX = 128 };

/* A rank with no descriptor left could not even take a call to refuse it, and the caller would wait
 * for ever. So it keeps one spare, and grants nothing while that one is in use. */
static fab_status keep_spare(struct fab_net *net)
{
    if (net->spare_descriptor < 0)
        net->spare_descriptor = eventfd(0, EFD_CLOEXEC);
    return net->spare_descriptor >= 0 ? FAB_OK : fab_fail_errno("cannot accept a connection");
}

/* Whether a handshake that is under way for the same thing goes before this one. */
static bool yields_to(const struct fab_handshake *handshake, const struct fab_handshake *rival)
{
    return rival && !rival->knocking &&
           (rival->calling ? handshake->net->rank < handshake->heard.from
                           : rival->serial > handshake->serial);
}

static fab_status prepare_link(struct fab_handshake *handshake, struct fab_peer *peer,
                               struct fab_greeting *answer, int *passenger)
{
    if (peer->link || yields_to(handshake, peer->handshake))
        return FAB_OK;
    if (peer->handshake)
        fab_handshake_end(peer->handshake);
    peer->handshake = handshake;
    handshake->neighbour = peer;
    answer->kind = FAB_WELCOME;
    return fab_handshake_open_shm(handshake, passenger);
}

static fab_status prepare_path(struct fab_handshake *handshake, struct fab_peer *peer,
                               struct fab_greeting *answer)
{
    const struct fab_greeting *hello = &handshake->heard;
    if (!peer->link)
        FAB_TRY(fab_routes_create(peer, &hello->card));
    if (!peer->routes || hello->path.route >= peer->routes->count ||
        peer->routes->list[hello->path.route].transport != hello->transport)
        return fab_fail(FAB_ERR_PEER, "there is no such route between the two ranks");
    fab_routes_note_greeting(peer->routes, NULL);

    /* A call for a later path than ours shows that the caller has dropped ours. */
    struct fab_route *route = &peer->routes->list[hello->path.route];
    struct fab_strand *strand = fab_route_strand(route);
    if (yields_to(handshake, route->handshake) ||
        (strand->open && (int16_t)(hello->path.generation - route->generation) <= 0))
        return FAB_OK;
    if (route->handshake)
        fab_handshake_end(route->handshake);
    fab_strand_drop(strand, FAB_DROP_NEEDLESS, NULL);
    if (!fab_upkeep_admits(route))
        return FAB_OK;

    route->handshake = handshake;
    handshake->route = route;
    handshake->generation = hello->path.generation;
    answer->kind = FAB_WELCOME;
    FAB_TRY(fab_handshake_offer_path(handshake, answer));
    return fab_handshake_accept_path(handshake);
}

/* The answer starts as BUSY. */
static fab_status prepare(struct fab_handshake *handshake, struct fab_greeting *answer,
                          int *passenger)
{
    struct fab_net *net = handshake->net;
    const struct fab_greeting *hello = &handshake->heard;
    FAB_TRY(keep_spare(net));
    if (hello->kind == FAB_HELLO && !hello->transport) {
        answer->kind = FAB_WELCOME;
        return fab_segment_hand_out(net, hello->segment.id, hello->segment.bytes,
                                    hello->segment.sharers, passenger);
    }

    struct fab_peer *peer;
    if (!fab_rank_is_outside(hello->from)) {
        if (!(peer = fab_peer_get(net, hello->from)))
            return fab_fail_memory("a peer");
    } else if (fab_outsider_find(net, hello, &peer) != FAB_OK) {
        answer->kind = FAB_SHUNNED;
        return FAB_ERR_PEER;
    } else if (!peer) {
        return FAB_OK;
    }
    if (peer->lost_at) {
        answer->kind = FAB_SHUNNED;
        return fab_fail(FAB_ERR_PEER, "the caller was given up for lost: %s", peer->fate);
    }
    memcpy(peer->host, hello->card.host, sizeof peer->host - 1);
    handshake->serial = hello->serial;
    if (hello->kind == FAB_KNOCK)
        return FAB_OK;
    return hello->transport == FAB_TRANSPORT_SHM ? prepare_link(handshake, peer, answer, passenger)
                                                 : prepare_path(handshake, peer, answer);
}

/* The caller learns nothing of why, and may be the one whose account the job is given. */
static void miss_call(struct fab_net *net)
{
    fab_deafness_note(&net->deafness);
    fab_log(net->deafness.failures == 1 ? FAB_LOG_WARN : FAB_LOG_DEBUG, "a call gets no answer: %s",
            fab_last_error());
}

/* Returns whether a confirmation is to come. */
static bool answer_hello(struct fab_handshake *handshake)
{
    struct fab_net *net = handshake->net;
    const struct fab_greeting *hello = &handshake->heard;
    handshake->stranger = false;
    net->stranger_count--;
    fab_list_remove(&handshake->node);
    fab_list_append(&net->handshakes, &handshake->node);
    fab_list_remove(&handshake->watch.timed);

    struct fab_greeting answer = {.kind = FAB_BUSY};
    int passenger = -1;
    if (prepare(handshake, &answer, &passenger) != FAB_OK) {
        answer.kind = answer.kind == FAB_SHUNNED ? FAB_SHUNNED : FAB_REFUSED;
        snprintf(answer.refusal, sizeof answer.refusal, "%s", fab_last_error());
    }
    fab_status status = fab_handshake_say(handshake, &answer, hello->from, passenger);
    if (status == FAB_OK)
        net->deafness.failures = 0;
    else if (!fab_socket_was_cut(errno))
        miss_call(net);
    if (status == FAB_OK && answer.kind == FAB_WELCOME && !hello->transport) {
        fab_segment_note_taken(net, hello->segment.id);
        net->knocked = true; /* the engine may know that no other sharer will come */
    }
    fab_close(&passenger);
    /* A call over the network can be cut off, and would then keep its route from being tried. */
    if (handshake->route)
        fab_socket_keep_alive(handshake->watch.fd, true);
    return status == FAB_OK && answer.kind == FAB_WELCOME && hello->transport;
}

/* Returns whether the handshake goes on. */
static bool listen_to(struct fab_handshake *handshake)
{
    bool whole;
    if (fab_handshake_hear(handshake, &whole) != FAB_OK)
        return false;
    if (!whole)
        return true;
    if (handshake->stranger)
        return (handshake->heard.kind == FAB_HELLO || handshake->heard.kind == FAB_KNOCK) &&
               answer_hello(handshake);
    if (handshake->route)
        fab_socket_keep_alive(handshake->watch.fd, false);
    /* If this fails, the caller finds the socket closed and calls again. */
    fab_handshake_conclude(handshake);
    return false;
}

static void on_event(struct fab_watch *watch, bool expired)
{
    struct fab_handshake *handshake = fab_container_of(watch, struct fab_handshake, watch);
    struct fab_net *net = handshake->net;
    if (expired || !listen_to(handshake)) {
        bool for_route = handshake->route != NULL;
        fab_handshake_end(handshake);
        keep_spare(net);
        if (for_route)
            fab_net_serve(net, 2);
    }
}

static void drop_oldest_stranger(struct fab_net *net)
{
    fab_handshake_end(fab_container_of(net->strangers.next, struct fab_handshake, node));
}

/* However low the limit, most descriptors stay free for links and for the application. */
static int strangers_allowed(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return STRANGERS_MAX;
    return (int)fab_clamp(limit.rlim_cur / 8, 1, STRANGERS_MAX);
}

static void admit(struct fab_net *net, int fd)
{
    if (net->stranger_count >= strangers_allowed())
        drop_oldest_stranger(net);
    struct fab_handshake *handshake = fab_handshake_create(net, sizeof *handshake, fd, on_event);
    if (!handshake) {
        fab_error_set("there is no memory for a connection");
        miss_call(net);
        close(fd);
        return;
    }
    handshake->stranger = true;
    net->stranger_count++;
    fab_list_remove(&handshake->node);
    fab_list_append(&net->strangers, &handshake->node);
    fab_service_set_deadline(&net->service, &handshake->watch, STRANGER_PATIENCE);
    bool watched = fab_service_watch(&net->service, &handshake->watch, EPOLLIN) == FAB_OK;
    if (!watched)
        miss_call(net);
    /* A rank's greeting has mostly arrived with its call. */
    on_event(&handshake->watch, !watched);
}

static void on_call(struct fab_watch *watch, bool expired)
{
    struct fab_net *net = fab_container_of(watch, struct fab_net_watch, watch)->net;
    if (expired)
        fab_service_watch(&net->service, watch, EPOLLIN);

    int fd = fab_socket_accept(watch->fd);
    if (fd < 0 && errno == EMFILE) {
        if (net->stranger_count > 0)
            drop_oldest_stranger(net);
        else
            fab_close(&net->spare_descriptor);
        fd = fab_socket_accept(watch->fd);
    }
    if (fd >= 0) {
        admit(net, fd);
    } else if (!fab_would_block() && errno != ECONNABORTED) {
        /* The call is still in the queue, and would wake us again at once. */
        fab_error_set_errno("cannot accept a connection");
        miss_call(net);
        fab_service_watch(&net->service, watch, 0);
        fab_service_set_deadline(&net->service, watch, ACCEPT_PAUSE);
    }
}

fab_status fab_handshakes_listen(struct fab_net *net, struct fab_net_watch *listener)
{
    FAB_TRY(keep_spare(net));
    listener->net = net;
    fab_watch_init(&listener->watch, listener->watch.fd, on_call);
    return listener->watch.fd < 0 ? FAB_OK
                                  : fab_service_watch(&net->service, &listener->watch, EPOLLIN);
}

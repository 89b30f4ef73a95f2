#include "runtime/net/net.h"

#include "base/clock.h"
#include "base/processor.h"
#include "base/random.h"

#include "runtime/net/handshake.h"
#include "runtime/net/rails.h"
#include "runtime/net/segment.h"
#include "runtime/net/upkeep.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/process.h"
#include "runtime/os/socket.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* What all peers together may send unasked, and so the most that is kept for calls not yet made. */
#define EAGER_BYTES_IN_ALL (16 * FAB_MIB)

#define LINGER (5 * FAB_SECOND)

/* The service thread gets one event from each. */
static void watch_hubs(struct fab_net *net)
{
    for (int i = 0; i < net->hub_count; i++) {
        struct fab_hub *hub = net->hubs[i];
        if (hub->link_count == 0 || hub->fd < 0)
            continue;
        if (hub->arm)
            hub->arm(hub);
        fab_service_watch(&net->service, &net->hub_watches[i].watch, EPOLLIN | EPOLLONESHOT);
    }
}

static void on_hub_event(struct fab_watch *watch, bool expired)
{
    (void)expired;
    struct fab_net *net = fab_container_of(watch, struct fab_net_watch, watch)->net;
    fab_net_rouse(net);
    if (net->deserted && !net->attended) {
        watch_hubs(net);
        fab_net_serve(net, FAB_POLLS_PER_SERVING);
    }
}

void fab_net_stand_in(struct fab_net *net)
{
    net->deserted = !net->attended && net->sleepers == 0;
    net->attended = false;
    if (net->deserted)
        watch_hubs(net);
}

static void add_hub(struct fab_net *net, struct fab_hub *hub)
{
    struct fab_net_watch *hub_watch = &net->hub_watches[net->hub_count];
    hub_watch->net = net;
    fab_watch_init(&hub_watch->watch, hub->fd, on_hub_event);
    net->hubs[net->hub_count++] = hub;
}

/* Verbs links need the TCP listener too: queue pairs are set up over it. */
static fab_status open_network(struct fab_net *net, const struct fab_settings *settings, int peers)
{
    struct fab_card *card = &net->card;
    FAB_TRY(fab_interfaces_find(settings->devices, &net->interfaces));
    card->addresses = net->interfaces.addresses;
    card->tcp_rails = net->interfaces.rails;
    card->tcp_usable = net->interfaces.usable;
    card->tcp_megabits = card->tcp_rails > 0 ? fab_interface_megabits(net->interfaces.names[0]) : 0;
    card->queue_pairs = settings->queue_pairs;
    FAB_TRY(fab_socket_listen_tcp(&net->tcp_listener.watch.fd, &card->tcp_port));
    FAB_TRY(fab_tcp_hub_open(&net->tcp, &net->stock));
    add_hub(net, &net->tcp.hub);
    if (!(settings->transports & FAB_TRANSPORT_VERBS))
        return FAB_OK;
    if (fab_verbs_open(settings, peers + 1, &net->verbs, &card->ports) == FAB_OK)
        add_hub(net, fab_verbs_hub(net->verbs));
    else
        snprintf(card->why_no_verbs, sizeof card->why_no_verbs, "%s", fab_last_error());
    return FAB_OK;
}

static fab_status open_doors(struct fab_net *net, const struct fab_settings *settings)
{
    bool shm = settings->transports & FAB_TRANSPORT_SHM;
    fab_descriptors_reserve(net->size + (net->boot->one_host ? 0 : FAB_EXTRA_PATHS_MAX) + 64);
    if (shm) {
        net->card.can_pull = fab_process_can_read();
        net->card.favours_pulls =
            settings->pulls == FAB_SETTING_AUTO ? fab_processor_favours_pulls() : settings->pulls;
        FAB_TRY(fab_random_fill(&net->card.local_name, sizeof net->card.local_name));
        FAB_TRY(fab_socket_listen_local(net->card.local_name, &net->local_listener.watch.fd));
    }
    bool secluded = shm && net->boot->one_host && !*settings->aggregators;
    return secluded ? FAB_OK : open_network(net, settings, net->size - 1);
}

/* Until it has the shared one, only its own threads can ring a rank's bell. */
static fab_status make_private_belfry(struct fab_net *net)
{
    const struct fab_layout *layout = &net->roster.layout;
    void *memory = mmap(NULL, fab_net_belfry_bytes(net), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return fab_fail_memory("the doorbells");
    net->bell = fab_layout_local_index(layout, net->rank);
    net->belfry = memory;
    return FAB_OK;
}

void fab_net_share_belfry(struct fab_net *net, void *memory)
{
    munmap(net->belfry, fab_net_belfry_bytes(net));
    net->shm.belfry = net->belfry = memory;
}

static fab_status start_serving(struct fab_net *net, const struct fab_settings *settings)
{
    fab_upkeep_init(net, settings->path_timeout);
    fab_shm_hub_init(&net->shm, fab_layout_local_size(&net->roster.layout, net->rank));
    net->shm.belfry = net->belfry;
    add_hub(net, &net->shm.hub);
    FAB_TRY(fab_handshakes_listen(net, &net->local_listener));
    FAB_TRY(fab_handshakes_listen(net, &net->tcp_listener));
    return fab_service_start(&net->service);
}

static fab_status furnish(struct fab_net *net, const struct fab_settings *settings,
                          uint64_t agreement)
{
    FAB_TRY(fab_card_init(&net->card, settings->transports, agreement));
    FAB_TRY(fab_service_open(&net->service, &net->lock));
    net->peers = calloc(net->size, sizeof(struct fab_peer *));
    return net->peers ? FAB_OK : fab_fail_memory("the table of peers");
}

/* A rank that cannot start meets the others all the same, or they would wait for it in vain. */
static fab_status find_place(struct fab_net *net, const struct fab_settings *settings,
                             uint64_t agreement)
{
    struct fab_topo_files files = {0};
    fab_status status = furnish(net, settings, agreement);
    if (status == FAB_OK && net->size > 1)
        status = open_doors(net, settings);
    if (status == FAB_OK && fab_topo_files_add(&files, settings->topology) != FAB_OK)
        status = FAB_ERR_SETTING;
    status = status == FAB_OK ? fab_roster_agree(net->boot, &net->card, &files.fabric, &net->roster)
                              : fab_roster_decline(net->boot, &net->card, status);
    if (status == FAB_OK)
        status = fab_rails_choose(net, files.host.path);
    fab_topo_files_destroy(&files);
    return status;
}

/* Across a network, READY and the answer to bulk each cost as much as copying a long message. But
 * what goes on credit keeps to one path, and a gain above 256 KiB is known only for TCP. */
static void widen_credit(struct fab_net *net)
{
    const struct fab_machine *machine = &net->roster.machine;
    size_t most = fab_min(net->eager_budget / 4, machine->verbs ? 256 * FAB_KIB : SIZE_MAX);
    if (machine->rails > 1 || net->roster.layout.hosts == 1 || most <= net->eager_max)
        return;
    net->awaited_max = most;
    net->credit_batch = net->eager_budget / 2;
}

static fab_status join(struct fab_net *net, const struct fab_settings *settings, uint64_t agreement)
{
    FAB_TRY(find_place(net, settings, agreement));
    FAB_TRY(make_private_belfry(net));
    widen_credit(net);
    net->roster.machine.unpaced = !settings->pacing;
    net->card.transports = net->roster.transports; /* as outsiders will hear of them */
    return net->size > 1 ? start_serving(net, settings) : FAB_OK;
}

static void init(struct fab_net *net, struct fab_boot *boot)
{
    int size = boot ? boot->size : 1;
    *net = (struct fab_net){
        .lock = FAB_LOCK_INIT,
        .rank = boot ? boot->rank : 0,
        .size = size,
        .boot = boot,
        .service = {.epoll = -1, .nudge = -1},
        .tcp.hub.fd = -1,
        .local_listener.watch.fd = -1,
        .tcp_listener.watch.fd = -1,
        .spare_descriptor = -1,
        .eager_budget = fab_clamp(EAGER_BYTES_IN_ALL / size, 16 * FAB_KIB, 2 * FAB_MIB),
    };
    net->eager_max = fab_min(net->eager_budget / 2, 64 * FAB_KIB);
    net->credit_batch = net->eager_budget / 4;
    struct fab_list *lists[] = {&net->known_peers, &net->peers_with_mail, &net->notices,
                                &net->handshakes,  &net->strangers,       &net->offered_segments,
                                &net->regions,     &net->outsiders.peers};
    for (size_t i = 0; i < FAB_LENGTH(lists); i++)
        fab_list_init(lists[i]);
    fab_bonds_init(&net->bonds, &net->stock);
}

fab_status fab_net_open(struct fab_net *net, struct fab_boot *boot,
                        const struct fab_settings *settings, uint64_t agreement)
{
    init(net, boot);
    fab_status status = join(net, settings, agreement);
    if (status != FAB_OK)
        fab_net_close(net);
    return status;
}

static fab_status stand_alone(struct fab_net *net, const struct fab_settings *settings, int guests,
                              uint16_t port)
{
    FAB_TRY(furnish(net, settings, 0));
    net->card.tcp_port = port;
    fab_descriptors_reserve(2 * guests + 64);
    FAB_TRY(open_network(net, settings, guests));
    FAB_TRY(fab_layout_init(&net->roster.layout, 1, &net->card.host_key, NULL));
    FAB_TRY(make_private_belfry(net));
    net->roster.transports = settings->transports;
    net->outsiders.takes_guests = guests > 0;
    return start_serving(net, settings);
}

fab_status fab_net_open_alone(struct fab_net *net, const struct fab_settings *settings, int guests,
                              uint16_t port)
{
    init(net, NULL);
    fab_status status = stand_alone(net, settings, guests, port);
    if (status != FAB_OK)
        fab_net_close(net);
    return status;
}

static bool peers_settled(struct fab_net *net)
{
    fab_list_each (node, &net->known_peers)
        if (!fab_peer_settled(fab_container_of(node, struct fab_peer, known)))
            return false;
    return true;
}

static void linger(struct fab_net *net)
{
    int64_t deadline = fab_clock_now() + LINGER;
    struct timespec pause = {0, 50 * FAB_MICROSECOND};
    fab_lock(&net->lock);
    while (!peers_settled(net) && fab_clock_now() < deadline) {
        if (fab_net_poll(net))
            continue;
        fab_unlock(&net->lock);
        nanosleep(&pause, NULL);
        pause.tv_nsec = (long)fab_min(2 * pause.tv_nsec, 10 * FAB_MILLISECOND);
        fab_lock(&net->lock);
    }
    fab_unlock(&net->lock);
}

void fab_net_close(struct fab_net *net)
{
    linger(net);
    fab_service_stop(&net->service);
    fab_close(&net->local_listener.watch.fd);
    fab_close(&net->tcp_listener.watch.fd);
    fab_close(&net->spare_descriptor);
    fab_handshakes_end_all(net);
    fab_list_each_safe (node, &net->known_peers)
        fab_peer_destroy(fab_container_of(node, struct fab_peer, known));
    fab_list_each_safe (node, &net->outsiders.peers)
        fab_peer_destroy(fab_container_of(node, struct fab_peer, known));
    fab_bonds_destroy(&net->bonds);
    fab_fragments_free(&net->notices);
    fab_segments_withdraw_all(net);

    if (net->verbs)
        fab_verbs_close(net->verbs);
    fab_tcp_hub_close(&net->tcp);
    fab_stock_destroy(&net->stock);
    fab_service_close(&net->service);
    if (net->belfry)
        munmap(net->belfry, fab_net_belfry_bytes(net));
    free(net->peers);
    fab_roster_destroy(&net->roster);
    fab_boot_close(net->boot);
}

static bool send_what_is_due(struct fab_net *net)
{
    bool moved = !fab_list_empty(&net->bonds.with_chores) && fab_bonds_work(&net->bonds);
    fab_list_each_safe (node, &net->peers_with_mail)
        moved |= fab_peer_send_mail(fab_container_of(node, struct fab_peer, with_mail));
    return moved;
}

bool fab_net_poll(struct fab_net *net)
{
    bool moved = false;
    net->attended = true;
    for (int i = 0; i < net->hub_count; i++)
        if (net->hubs[i]->link_count > 0)
            moved |= net->hubs[i]->poll(net->hubs[i]);
    return send_what_is_due(net) || moved;
}

bool fab_net_listen(struct fab_net *net, struct fab_link *link)
{
    enum fab_heard heard = link && link->listen ? link->listen(link) : FAB_ASK_THE_HUBS;
    if (heard == FAB_ASK_THE_HUBS)
        return fab_net_poll(net);
    net->attended = true;
    return send_what_is_due(net) || heard == FAB_HEARD_SOMETHING;
}

bool fab_net_serve(struct fab_net *net, int polls)
{
    bool attended = net->attended, moved = false;
    for (; polls > 0 && fab_net_poll(net); polls--, moved = true)
        fab_net_rouse(net);
    net->attended = attended;
    return moved;
}

/* A thread cannot wait on a futex and on descriptors at once, so the service thread watches the
 * descriptors and rings the bell. If it cannot, the sleeper's own time limit still ends the sleep.
 */
unsigned fab_net_arm(struct fab_net *net, int awaited)
{
    watch_hubs(net);
    return fab_bell_arm(net->belfry, net->bell, net->sleepers++ > 0 ? FAB_BELL_ANYONE : awaited);
}

void fab_net_sleep(struct fab_net *net, unsigned ticket, int64_t nanoseconds)
{
    struct fab_bell *bell = &net->belfry->bells[net->bell];
    fab_unlock(&net->lock);
    fab_bell_sleep(bell, ticket, nanoseconds);
    fab_lock(&net->lock);
}

void fab_net_disarm(struct fab_net *net)
{
    fab_bell_disarm(net->belfry, net->bell, --net->sleepers == 0);
}

#include "tests/fuzz/peers.h"

#include "runtime/os/descriptor.h"
#include "runtime/os/socket.h"

#include <sys/eventfd.h>

enum step {
    WAIT,
    CALL,
    HANG_UP,
    GREET,
    HEAR,
    SEND_FRAME,
    SEND_BYTES,
    ECHO,
    PLUG,
    SEND_FRAGMENT,
    REFLECT,
    STEPS
};

enum { CONNECTIONS = 8, PEERS = 8, EVENTS_PER_TURN = 64, KEPT_MAX = 64 };

struct plug {
    struct fab_link link;
    int peer;
    bool full;
};

struct sent {
    struct fab_list node;
    struct fab_header header;
    char payload[];
};

static struct {
    struct fab_net *net;
    bool plugged;
    void (*ended)(void);
    int connections[CONNECTIONS], connection_count;
    bool calling;
    struct fab_list kept;
    int kept_count;
} self;

/* ---- Plugged peers ---- */

static bool send_to_plug(struct fab_link *link, const struct fab_header *header,
                         const struct iovec *pieces, int piece_count)
{
    const struct plug *plug = fab_container_of(link, struct plug, link);
    if (plug->full)
        return false;
    fuzz_require(header->bytes <= link->payload_max);
    struct sent *fragment = calloc(1, sizeof *fragment + header->bytes);
    fuzz_require(fragment);
    fragment->header = *header;
    fab_pieces_copy(fragment->payload, pieces, piece_count);
    fuzz_note("to %d: type %d, slice %u, %u bytes", plug->peer, header->type, header->key.slice,
              header->bytes);
    if (self.kept_count < KEPT_MAX) {
        fab_list_append(&self.kept, &fragment->node);
        self.kept_count++;
    } else {
        free(fragment);
    }
    link->departed = ++link->accepted;
    return true;
}

static bool is_settled(struct fab_link *link)
{
    (void)link;
    return true;
}

static void unplug(struct fab_link *link)
{
    free(fab_container_of(link, struct plug, link));
}

static struct fab_peer *find_peer(int number)
{
    struct fab_net *net = self.net;
    if (number < net->size)
        return number == net->rank ? NULL : fab_peer_get(net, number);
    int left = number - net->size;
    fab_list_each (node, &net->outsiders.peers)
        if (left-- == 0)
            return fab_container_of(node, struct fab_peer, known);
    struct fab_peer *guest = net->outsiders.takes_guests ? fab_peer_create(net, FAB_GUEST) : NULL;
    if (guest)
        guest->visit.began_at = fab_clock_now();
    return guest;
}

/* Leaves alone a peer that has a link. */
static struct fab_peer *plug_in(int number)
{
    struct fab_peer *peer = find_peer(number);
    if (!peer || peer->link)
        return peer;
    if (peer->handshake)
        fab_handshake_end(peer->handshake);
    struct plug *plug = malloc(sizeof *plug);
    fuzz_require(plug);
    *plug = (struct plug){.link = {.send = send_to_plug,
                                   .settled = is_settled,
                                   .close = unplug,
                                   .sink = &peer->sink,
                                   .transport = FAB_TRANSPORT_TCP,
                                   .payload_max = FAB_TCP_PAYLOAD_MAX},
                          .peer = number};
    peer->link = &plug->link;
    return peer;
}

static void plug_or_fill(int number)
{
    const struct fab_peer *peer = find_peer(number);
    if (peer && peer->link && peer->link->send == send_to_plug)
        fab_container_of(peer->link, struct plug, link)->full ^= true;
    else if (peer)
        plug_in(number);
}

/* Of the exact size, so that the sanitizer sees any read beyond it. */
static char *create_payload(size_t bytes)
{
    char *payload = calloc(fab_max(bytes, 1), 1);
    fuzz_require(payload);
    return payload;
}

static char *take_payload(size_t bytes, size_t room)
{
    char *payload = create_payload(room);
    fuzz_take(payload, fab_min(fuzz_short(), bytes));
    return payload;
}

static void deliver(int number, const struct fab_header *header, char *payload)
{
    struct fab_peer *peer = plug_in(number);
    if (peer)
        peer->sink.deliver(&peer->sink, header, payload);
    free(payload);
}

static void send_fragment(int number)
{
    struct fab_header header;
    fuzz_take(&header, sizeof header);
    header.bytes %= FAB_TCP_PAYLOAD_MAX + 1;
    deliver(number, &header, take_payload(header.bytes, header.bytes));
}

/* The oldest of that type, or else of all. */
static struct sent *find_kept(int type)
{
    fab_list_each (node, &self.kept)
        if (fab_container_of(node, struct sent, node)->header.type == type)
            return fab_container_of(node, struct sent, node);
    return self.kept_count > 0 ? fab_container_of(self.kept.next, struct sent, node) : NULL;
}

/* This gives the fuzzer the ids and signatures that it could not guess. */
static void reflect(int number)
{
    struct sent *oldest = find_kept(fuzz_short());
    if (!oldest)
        return;
    struct fab_header header = oldest->header;
    fuzz_alter(&header, sizeof header);
    header.bytes %= FAB_TCP_PAYLOAD_MAX + 1;
    char *payload = create_payload(header.bytes);
    memcpy(payload, oldest->payload, fab_min(header.bytes, oldest->header.bytes));
    fuzz_alter(payload, fab_max(header.bytes, 1));
    fab_list_remove(&oldest->node);
    free(oldest);
    self.kept_count--;
    deliver(number, &header, payload);
}

/* ---- Connections ---- */

static int add_connection(void)
{
    if (self.connection_count < CONNECTIONS)
        return stage_connect(&self.connections[self.connection_count++]);
    errno = ECONNREFUSED;
    return -1;
}

static void say(int fd, const void *data, size_t bytes)
{
    send(fd, data, bytes, MSG_NOSIGNAL);
}

void peers_move_card(struct fab_card *card, int rank)
{
    card->host_key += (uint64_t)rank;
    for (int i = 0; i < card->addresses.count; i++)
        card->addresses.list[i].ip.s6_addr[15] += rank;
    memcpy(card->host, "peer", sizeof "peer");
}

static void greet(int fd)
{
    struct fab_greeting greeting;
    memset(&greeting, 0, sizeof greeting);
    greeting.wire_version = FAB_WIRE_VERSION;
    greeting.kind = fuzz_byte();
    greeting.transport = FAB_TRANSPORT_TCP;
    greeting.path.generation = 1;
    fuzz_take(&greeting.from, sizeof greeting.from);
    greeting.to = greeting.from == FAB_GUEST        ? FAB_AGGREGATOR
                  : greeting.from == FAB_AGGREGATOR ? FAB_GUEST
                                                    : self.net->rank;
    memcpy(&greeting.card, &self.net->card, sizeof greeting.card);
    peers_move_card(&greeting.card, 1);
    fuzz_alter(&greeting, sizeof greeting);
    say(fd, &greeting, sizeof greeting);
}

static void hear(int fd)
{
    struct fab_greeting greeting;
    ssize_t got = recv(fd, &greeting, sizeof greeting, 0);
    if (got == sizeof greeting)
        fuzz_note("a greeting of kind %d", greeting.kind);
    else if (got == 0)
        fuzz_note("a hang-up");
}

static void send_frame(int fd)
{
    struct fab_frame frame;
    fuzz_take(&frame, sizeof frame);
    size_t bytes = frame.header.bytes <= FAB_TCP_PAYLOAD_MAX ? frame.header.bytes : 0;
    size_t padded = fab_round_up(bytes, FAB_PAYLOAD_ALIGNMENT);
    char *payload = take_payload(bytes, padded);
    say(fd, &frame, sizeof frame);
    say(fd, payload, padded);
    free(payload);
}

static void send_bytes(int fd)
{
    char bytes[UINT8_MAX];
    size_t count = fuzz_byte();
    fuzz_take(bytes, count);
    say(fd, bytes, count);
}

static void echo(int fd)
{
    static char bytes[2 * FAB_TCP_PAYLOAD_MAX];
    ssize_t got = recv(fd, bytes, sizeof bytes, 0);
    if (got > 0)
        fuzz_alter(bytes, got);
    say(fd, bytes, got > 0 ? got : 0);
}

/* ---- Turns ---- */

static void take_step(void)
{
    enum step step = fuzz_byte() % STEPS;
    int operand = fuzz_byte(), *fd = &self.connections[operand % CONNECTIONS];
    static void (*const on_connection[STEPS])(int) = {[GREET] = greet,
                                                      [HEAR] = hear,
                                                      [SEND_FRAME] = send_frame,
                                                      [SEND_BYTES] = send_bytes,
                                                      [ECHO] = echo};
    static void (*const on_peer[STEPS])(int) = {
        [PLUG] = plug_or_fill, [SEND_FRAGMENT] = send_fragment, [REFLECT] = reflect};
    if (on_connection[step]) {
        on_connection[step](*fd);
    } else if (on_peer[step]) {
        on_peer[step](operand % PEERS);
    } else if (step == WAIT) {
        stage_pass_time(10 * FAB_MILLISECOND * operand);
    } else if (step == CALL) {
        self.calling = true;
        self.net->tcp_listener.watch.handle(&self.net->tcp_listener.watch, false);
    } else {
        fab_close(fd);
    }
}

static void lose(struct fab_peer *peer)
{
    fab_error_set("the input has ended");
    if (peer)
        fab_peer_lose_by(peer, FAB_LOSS_ENDED);
}

static void end(int64_t nanoseconds)
{
    for (int rank = 0; rank < self.net->size; rank++)
        lose(find_peer(rank));
    fab_list_each (node, &self.net->outsiders.peers)
        lose(fab_container_of(node, struct fab_peer, known));
    if (self.ended)
        self.ended();
    stage_pass_time((int64_t)fab_clamp(nanoseconds, 100 * FAB_MILLISECOND, FAB_SECOND));
}

static struct fab_watch *find_expired(const struct fab_service *service, int64_t now)
{
    fab_list_each (node, &service->timed)
        if (fab_container_of(node, struct fab_watch, timed)->deadline <= now)
            return fab_container_of(node, struct fab_watch, timed);
    return NULL;
}

static void serve(struct fab_service *service)
{
    struct epoll_event event;
    struct fab_watch *watch;
    for (int i = 0; i < EVENTS_PER_TURN && epoll_wait(service->epoll, &event, 1, 0) == 1; i++) {
        watch = event.data.ptr;
        watch->handle(watch, false);
    }
    for (int64_t now = fab_clock_now(); (watch = find_expired(service, now));) {
        fab_list_remove(&watch->timed);
        watch->handle(watch, true);
    }
    if (service->after_turn)
        service->after_turn(service);
}

static void take_turn(int64_t nanoseconds)
{
    fab_lock(&self.net->lock);
    serve(&self.net->service);
    if (fuzz_has_more())
        take_step();
    else
        end(nanoseconds);
    serve(&self.net->service);
    fab_unlock(&self.net->lock);
}

void peers_open(bool plugged, void (*ended)(void))
{
    memset(&self, 0, sizeof self);
    self.plugged = plugged;
    self.ended = ended;
    for (int i = 0; i < CONNECTIONS; i++)
        self.connections[i] = -1;
    fab_list_init(&self.kept);
    stage_reset_clock();
}

void peers_close(void)
{
    for (int i = 0; i < CONNECTIONS; i++)
        fab_close(&self.connections[i]);
    fab_list_each_safe (node, &self.kept)
        free(fab_container_of(node, struct sent, node));
}

/* ---- In the place of the system ---- */

WRAPPER(fab_service_start);
WRAPPER(fab_bell_sleep);
WRAPPER(nanosleep);
WRAPPER(fab_interfaces_find);
WRAPPER(fab_socket_listen_tcp);
WRAPPER(fab_socket_accept);
WRAPPER(fab_socket_dial_tcp);

fab_status __wrap_fab_service_start(struct fab_service *service)
{
    self.net = fab_container_of(service, struct fab_net, service);
    self.net->roster.machine.crowding = 2; /* so that no wait spins */
    for (int rank = 0; self.plugged && rank < self.net->size; rank++)
        plug_in(rank);
    return FAB_OK;
}

void __wrap_fab_bell_sleep(struct fab_bell *bell, unsigned ticket, int64_t nanoseconds)
{
    (void)bell, (void)ticket;
    take_turn(nanoseconds);
}

int __wrap_nanosleep(const struct timespec *pause, struct timespec *left)
{
    if (!fuzz_running)
        return __real_nanosleep(pause, left);
    take_turn(pause->tv_nsec);
    return 0;
}

/* From the ranges for documentation. */
fab_status __wrap_fab_interfaces_find(const char *devices, struct fab_interfaces *interfaces)
{
    (void)devices;
    *interfaces = (struct fab_interfaces){.names = {"rail", "spare"}, .usable = 2, .rails = 1};
    static const uint32_t addresses[] = {0xc0000201, 0xc6336401};
    for (size_t i = 0; i < FAB_LENGTH(addresses); i++)
        interfaces->addresses.list[interfaces->addresses.count++] =
            (struct fab_address){fab_address_from_ipv4((struct in_addr){htonl(addresses[i])}), 120};
    return FAB_OK;
}

fab_status __wrap_fab_socket_listen_tcp(int *fd, uint16_t *port)
{
    *fd = eventfd(0, EFD_CLOEXEC);
    *port = 1;
    return FAB_OK;
}

int __wrap_fab_socket_accept(int listener)
{
    (void)listener;
    int fd = self.calling ? add_connection() : -1;
    self.calling = false;
    errno = EAGAIN;
    return fd;
}

int __wrap_fab_socket_dial_tcp(const struct in6_addr *source, const struct in6_addr *ip,
                               uint16_t port)
{
    (void)source, (void)ip, (void)port;
    return add_connection();
}

/* ---- Steps for samples ---- */

static void put_step(enum step step, int operand)
{
    fuzz_put_byte(step);
    fuzz_put_byte(operand);
}

static void put_payload(const void *payload, size_t bytes)
{
    fuzz_put_short(payload ? bytes : 0);
    fuzz_put(payload, payload ? bytes : 0);
}

void peers_put_wait(int milliseconds)
{
    put_step(WAIT, milliseconds / 10);
}

void peers_put_call(void)
{
    put_step(CALL, 0);
}

void peers_put_hang_up(int connection)
{
    put_step(HANG_UP, connection);
}

void peers_put_greeting(int connection, enum fab_greeting_kind kind, int from)
{
    put_step(GREET, connection);
    fuzz_put_byte(kind);
    fuzz_put(&from, sizeof from);
}

void peers_put_hearing(int connection)
{
    put_step(HEAR, connection);
}

void peers_put_frame(int connection, struct fab_frame frame, const void *payload)
{
    put_step(SEND_FRAME, connection);
    fuzz_put(&frame, sizeof frame);
    put_payload(payload, frame.header.bytes);
}

void peers_put_echo(int connection)
{
    put_step(ECHO, connection);
    fuzz_put_no_change();
}

void peers_put_plug(int peer)
{
    put_step(PLUG, peer);
}

void peers_put_fragment(int peer, struct fab_header header, const void *payload)
{
    put_step(SEND_FRAGMENT, peer);
    fuzz_put(&header, sizeof header);
    put_payload(payload, header.bytes);
}

void peers_put_reflection(int peer, int sent_type, int type)
{
    put_step(REFLECT, peer);
    fuzz_put_short(sent_type);
    FUZZ_PUT_CHANGE(struct fab_header, type, (uint16_t)type);
    fuzz_put_no_change();
}

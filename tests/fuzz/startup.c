/* Start-up: the meeting at MASTER_ADDR, from each side and through a TCPStore, and the cards and
 * the bulletin that any bootstrap then carries. */
#include "tests/fuzz/stage.h"

#include "runtime/boot/ops.h"
#include "runtime/boot/torch/meeting.h"
#include "runtime/boot/torch/tcpstore.h"
#include "runtime/os/descriptor.h"
#include "tests/fuzz/roster.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

enum form { DOOR, STORE_LEADER, FOLLOWER, CARDS, BULLETIN, FORMS };

enum { RANKS = 3, CONNECTIONS = 6 };

static enum form form;
static int connections[CONNECTIONS], connection_count;

/* ---- The meeting. A connection is a length, whether it then ends, and all that comes on it. ----
 */

static int add_connection(void)
{
    static char bytes[UINT16_MAX];
    if (connection_count == CONNECTIONS || !fuzz_has_more())
        return -1;
    int *own_end = &connections[connection_count++], fd = stage_connect(own_end);
    size_t count = fuzz_short() % FUZZ_SEED_BYTES_MAX;
    bool ends = fuzz_byte() & 1;
    fuzz_take(bytes, count);
    fuzz_require(write(*own_end, bytes, count) == (ssize_t)count);
    if (ends)
        shutdown(*own_end, SHUT_WR);
    return fd;
}

WRAPPER(fab_stream_listen);
WRAPPER(fab_stream_dial);
WRAPPER(accept4);
WRAPPER(poll);

fab_status __wrap_fab_stream_listen(uint16_t port, int *listener)
{
    (void)port;
    *listener = form == DOOR ? eventfd(CONNECTIONS, EFD_CLOEXEC | EFD_SEMAPHORE) : -1;
    return FAB_OK;
}

fab_status __wrap_fab_stream_dial(struct fab_stream *stream, const char *host, uint16_t port,
                                  bool *resolved)
{
    (void)host, (void)port;
    *resolved = true;
    stream->fd = add_connection();
    return stream->fd >= 0 ? FAB_OK : fab_fail(FAB_ERR_PEER, "nobody listens");
}

int __wrap_accept4(int listener, __SOCKADDR_ARG address, socklen_t *length, int flags)
{
    (void)address, (void)length, (void)flags;
    eventfd_read(listener, &(eventfd_t){0});
    errno = EAGAIN;
    return add_connection();
}

int __wrap_poll(struct pollfd *fds, nfds_t count, int milliseconds)
{
    int ready = __real_poll(fds, count, 0);
    if (ready == 0)
        stage_pass_time(milliseconds * FAB_MILLISECOND);
    return ready;
}

static void meet(void)
{
    static const struct fab_settings settings;
    setenv("RANK", form == FOLLOWER ? "1" : "0", true);
    setenv("WORLD_SIZE", "3", true);
    setenv("MASTER_ADDR", "192.0.2.1", true);
    setenv("MASTER_PORT", "1", true);
    struct fab_boot *boot;
    fuzz_require(fab_boot_open_torch(&settings, &boot) == FAB_OK);
    boot->timeout = 1;

    int32_t card = 0, news = 0;
    if (fuzz_accepts(boot->ops->publish(boot, &card, sizeof card)) &&
        fuzz_accepts(boot->ops->broadcast(boot, &news, sizeof news)) &&
        fuzz_accepts(boot->ops->lookup(boot, RANKS - 1, &card, sizeof card)))
        fuzz_note("card %d, news %d", card, news);
    boot->ops->close(boot);
    free(boot);
    while (connection_count > 0)
        fab_close(&connections[--connection_count]);
}

void fuzz_target(void)
{
    form = fuzz_byte() % FORMS;
    stage_reset_clock();
    fab_log_configure(FAB_LOG_NONE, -1);
    if (form >= CARDS)
        roster_agree(form == CARDS);
    else
        meet();
}

/* ---- Samples ---- */

struct entry {
    struct fab_entry head;
    int32_t card;
};

static const struct entry table[RANKS] = {{{.rank = 0, .size = RANKS}, 0},
                                          {{.rank = 1, .size = RANKS}, 0},
                                          {{.rank = 2, .size = RANKS}, 8}};

static char said[FUZZ_SEED_BYTES_MAX], *said_end = said;

/* `data` may be NULL for zeros. */
static void say(const void *data, size_t bytes)
{
    if (data)
        memcpy(said_end, data, bytes);
    said_end += bytes;
}

static void say_number(int64_t number)
{
    say(&number, sizeof number);
}

static void say_sealed(const void *data, size_t bytes)
{
    say_number((int64_t)(FAB_SEAL_OVERHEAD + bytes));
    say(NULL, FAB_SEAL_OVERHEAD);
    say(data, bytes);
}

/* A store answers a wait with a zero byte. */
static void say_value(const void *data, size_t bytes)
{
    say(NULL, 1);
    say_sealed(data, bytes);
}

static void say_greeting(void)
{
    fab_tcpstore_greeting(said_end);
    said_end += FAB_TCPSTORE_GREETING_BYTES;
}

static void put_connection(void)
{
    fuzz_put_short(said_end - said);
    fuzz_put_byte(false);
    fuzz_put(said, said_end - said);
    said_end = memset(said, 0, sizeof said);
}

static void meetings(void)
{
    static const int32_t news = 6;
    fuzz_put_byte(DOOR);
    say_greeting();
    say_number(INT64_MAX);
    put_connection();
    for (int rank = 1; rank < RANKS; rank++) {
        say_greeting();
        say_sealed(&table[rank], sizeof *table);
        put_connection();
    }
    fuzz_sample("a stranger and two ranks at the door", "card 8, news 0\n");

    fuzz_put_byte(FOLLOWER);
    say_number(FAB_DOOR_REPLY);
    say(NULL, sizeof((struct fab_seal *)0)->challenge);
    for (int verdict = 0; verdict < 2; verdict++)
        say_sealed(NULL, sizeof(int32_t) + FAB_SENTENCE_MAX);
    say_sealed(table, sizeof table);
    say_sealed(&news, sizeof news);
    put_connection();
    fuzz_sample("following rank 0", "card 8, news 6\n");

    fuzz_put_byte(STORE_LEADER);
    say_number(0);
    say_number(1);
    for (int value = 0; value < 2 * (RANKS - 1); value++)
        say_value(&table[1 + value % (RANKS - 1)], sizeof *table);
    put_connection();
    fuzz_sample("leading in a store", "card 8, news 0\n");

    fuzz_put_byte(FOLLOWER);
    say_number(1);
    for (int value = 0; value < 3; value++)
        say_value(NULL, 0); /* a challenge, an old table, and the next challenge */
    say_value(table, sizeof table);
    say_value(&news, sizeof news);
    put_connection();
    fuzz_sample("following in a store", "card 8, news 6\n");

    fuzz_put_byte(FOLLOWER);
    say_number(1);
    say(NULL, 1);
    say_number(FAB_FRAME_MAX + 1);
    put_connection();
    fuzz_sample("a value past its size", "another kind of program uses the port");
}

void fuzz_samples(void)
{
    meetings();
    roster_samples(CARDS, BULLETIN);
}

/* Rank 0's listener. Anyone may knock, so it never waits for a guest, gives each a fixed amount of
 * memory, and turns out the oldest when it is full; a real rank just dials again. */
#include "runtime/boot/torch/meeting.h"

#include "base/clock.h"
#include "base/log.h"
#include "runtime/boot/torch/tcpstore.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SPARE_PLACES = 64, GREETING = FAB_TCPSTORE_GREETING_BYTES, RANKS_NAMED = 8 };

/* It sends the greeting, then a frame with its sealed entry. */
struct guest {
    int fd;
    int rank; /* 0 until it is seated */
    size_t received;
    char bytes[];
};

struct door {
    struct fab_meeting *meeting;
    size_t sealed_bytes;
    struct guest **guests; /* oldest first */
    int count, seated;
    struct pollfd *polled;
    char *entry;
    bool warned;
};

static void turn_out(struct door *door, int index)
{
    close(door->guests[index]->fd);
    free(door->guests[index]);
    door->count--;
    memmove(door->guests + index, door->guests + index + 1, (door->count - index) * sizeof(void *));
}

static bool turn_out_oldest(struct door *door)
{
    for (int i = 0; i < door->count; i++) {
        if (door->guests[i]->rank == 0) {
            turn_out(door, i);
            return true;
        }
    }
    return false;
}

static fab_status let_in(struct door *door, int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0 && errno == EMFILE && !turn_out_oldest(door))
        return fab_fail_errno("rank 0 cannot hold a connection to each of %d ranks",
                              door->meeting->size);
    if (fd < 0)
        return FAB_OK;

    struct guest *guest =
        calloc(1, sizeof *guest + GREETING + sizeof(uint64_t) + door->sealed_bytes);
    if (!guest) {
        close(fd);
        return fab_fail_memory("a start-up connection");
    }
    guest->fd = fd;
    if (door->count == door->meeting->size + SPARE_PLACES)
        turn_out_oldest(door);
    door->guests[door->count++] = guest;
    return FAB_OK;
}

static bool answer_greeting(const struct door *door, const struct guest *guest)
{
    char greeting[GREETING];
    fab_tcpstore_greeting(greeting);
    const struct fab_seal *seal = &door->meeting->seal;
    struct fab_stream stream = {.fd = guest->fd};
    return memcmp(guest->bytes, greeting, GREETING) == 0 &&
           fab_stream_send(&stream, &(int64_t){FAB_DOOR_REPLY}, sizeof(int64_t)) == FAB_OK &&
           fab_stream_send(&stream, seal->challenge, sizeof seal->challenge) == FAB_OK;
}

static bool seat(struct door *door, struct guest *guest, struct fab_frame sealed)
{
    struct fab_meeting *meeting = door->meeting;
    int rank = 0;
    fab_status verdict = fab_meeting_read_entry(meeting, sealed, door->entry, &rank);
    if (verdict == FAB_OK && meeting->seats[rank] >= 0)
        verdict = fab_fail(FAB_ERR_BOOTSTRAP, "two processes have RANK=%d", rank);
    if (fab_direct_send_verdict(meeting, guest->fd, verdict) != FAB_OK) {
        if (!door->warned)
            fab_log(FAB_LOG_WARN, "a process was turned away at MASTER_PORT: %s", fab_last_error());
        door->warned = true;
        return false;
    }
    memcpy(meeting->table + rank * meeting->entry_bytes, door->entry, meeting->entry_bytes);
    meeting->seats[rank] = guest->fd;
    guest->rank = rank;
    door->seated++;
    return true;
}

/* False if the guest has to go. */
static bool hear(struct door *door, struct guest *guest)
{
    uint64_t length;
    size_t header = GREETING + sizeof length;
    size_t wanted = guest->received < GREETING ? GREETING : header + door->sealed_bytes;
    ssize_t got = recv(guest->fd, guest->bytes + guest->received, wanted - guest->received, 0);
    if (got <= 0)
        return got < 0 && (errno == EAGAIN || errno == EINTR);
    guest->received += got;
    if (guest->received == GREETING)
        return answer_greeting(door, guest);
    if (guest->received < header)
        return true;

    memcpy(&length, guest->bytes + GREETING, sizeof length);
    if (length == door->sealed_bytes && guest->received < wanted)
        return true;
    size_t held = length == door->sealed_bytes ? length : 0;
    return seat(door, guest, (struct fab_frame){guest->bytes + header, held});
}

/* Sets the error to "rank 2 has not come" or "ranks 2, 5 have not come". */
static void name_missing(const struct door *door)
{
    char list[RANKS_NAMED * 16] = "";
    int missing = door->meeting->size - door->seated, named = 0, length = 0;
    for (int rank = 1; rank < door->meeting->size && named < RANKS_NAMED; rank++)
        if (door->meeting->seats[rank] < 0)
            length +=
                snprintf(list + length, sizeof list - length, "%s%d", named++ ? ", " : "", rank);
    if (missing > named)
        snprintf(list + length, sizeof list - length, " and %d more", missing - named);
    fab_error_set(missing == 1 ? "rank %s has not come" : "ranks %s have not come", list);
}

static fab_status attend(struct door *door, int listener)
{
    int count = door->count;
    for (int i = 0; i < count; i++)
        door->polled[i] = (struct pollfd){.fd = door->guests[i]->fd, .events = POLLIN};
    door->polled[count] = (struct pollfd){.fd = listener, .events = POLLIN};
    int timeout = fab_clock_poll_timeout(door->meeting->stream.deadline);
    if (timeout == 0) {
        name_missing(door);
        return FAB_ERR_TIMEOUT;
    }
    if (fab_meeting_is_time_to_warn(door->meeting)) {
        name_missing(door);
        fab_meeting_warn(door->meeting);
    }
    timeout = (int)fab_min(timeout, fab_clock_poll_timeout(door->meeting->warn_at));
    if (poll(door->polled, count + 1, timeout) < 0)
        return errno == EINTR ? FAB_OK : fab_fail_errno("cannot wait for the other ranks");

    for (int i = count - 1; i >= 0 && door->seated < door->meeting->size; i--) {
        struct guest *guest = door->guests[i];
        if (!door->polled[i].revents)
            continue;
        if (guest->rank != 0) { /* it has nothing more to say, so this is its end */
            name_missing(door);
            return fab_fail(FAB_ERR_BOOTSTRAP, "%s, and rank %d has left", fab_last_error(),
                            guest->rank);
        }
        if (!hear(door, guest))
            turn_out(door, i);
    }
    bool wanted = door->polled[count].revents && door->seated < door->meeting->size;
    return wanted ? let_in(door, listener) : FAB_OK;
}

fab_status fab_door_admit_all(struct fab_meeting *meeting, int listener)
{
    meeting->seats = malloc(meeting->size * sizeof *meeting->seats);
    for (int rank = 0; meeting->seats && rank < meeting->size; rank++)
        meeting->seats[rank] = -1;
    size_t places = meeting->size + SPARE_PLACES;
    struct door door = {
        .meeting = meeting,
        .sealed_bytes = meeting->entry_bytes + FAB_SEAL_OVERHEAD,
        .guests = calloc(places, sizeof(void *)),
        .polled = calloc(places + 1, sizeof *door.polled),
        .entry = malloc(meeting->entry_bytes),
        .seated = 1,
    };
    bool ready = meeting->seats && door.guests && door.polled && door.entry;
    fab_status status = ready ? FAB_OK : fab_fail_memory("the start-up connections");
    while (status == FAB_OK && door.seated < meeting->size)
        status = attend(&door, listener);

    for (int i = 0; i < door.count; i++) {
        if (door.guests[i]->rank == 0)
            close(door.guests[i]->fd);
        free(door.guests[i]);
    }
    free(door.guests);
    free(door.polled);
    free(door.entry);
    return status;
}

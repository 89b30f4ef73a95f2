/* A link carries fragments between two ranks, each once and in order. A hub polls all the links
 * that share a way of being polled. Nothing here blocks, and everything needs the runtime's lock.
 */
#ifndef FAB_RUNTIME_LINK_LINK_H
#define FAB_RUNTIME_LINK_LINK_H

#include "base/copy.h"
#include "base/list.h"
#include "fabcoll.h"
#include "runtime/link/region.h"
#include "runtime/link/wire.h"

#include <sys/uio.h>

enum { FAB_PIECES_MAX = 64 };

/* A link's owner. Its functions may send on any link, but must close none. */
struct fab_sink {
    /* Always takes the fragment, whose memory is the link's again afterwards. The payload is NULL
     * if it was written straight to its target. */
    void (*deliver)(struct fab_sink *sink, const struct fab_header *header, const void *payload);
    /* The link is of no more use. The thread's last error says why. */
    void (*lose)(struct fab_sink *sink);
};

struct fab_link;

/* A sender may lend its buffer, for the receiver to read in place of fragments. */
struct fab_lending {
    bool (*works)(struct fab_link *link);
    /* If this fails, lending works no more, and the bytes must come as fragments after all. */
    bool (*pull)(struct fab_link *link, void *into, uint64_t address, size_t bytes);
    /* Takes back all that is lent: no pull that has yet to finish will succeed. */
    void (*recall)(struct fab_link *link);
};

enum fab_heard { FAB_HEARD_NOTHING, FAB_HEARD_SOMETHING, FAB_ASK_THE_HUBS };

struct fab_link {
    /* Takes the whole fragment, so that its pieces may be reused, or if it is full takes none. */
    bool (*send)(struct fab_link *link, const struct fab_header *header, const struct iovec *pieces,
                 int piece_count);
    /* Whether all that was sent will arrive even if the link is closed now. */
    bool (*settled)(struct fab_link *link);
    void (*close)(struct fab_link *link);

    const struct fab_lending *lending; /* NULL if the link cannot */
    struct fab_sink *sink;
    unsigned transport; /* FAB_TRANSPORT_* */
    size_t payload_max; /* a multiple of FAB_PAYLOAD_ALIGNMENT */
    /* Fragments taken, and those of them that go on without any more polling. */
    uint64_t accepted, departed;

    /* If not NULL, delivers what has arrived on this link alone. It is only a short cut, and may
     * find nothing where the hubs would. */
    enum fab_heard (*listen)(struct fab_link *link);
};

struct fab_hub {
    /* Delivers what has arrived and sends what was held back. Returns whether anything moved. */
    bool (*poll)(struct fab_hub *hub);
    /* If not NULL, makes `fd` turn readable with the next event. */
    void (*arm)(struct fab_hub *hub);
    int fd; /* readable when there is something to poll; -1 if bells tell of that */
    int link_count;
};

static inline void fab_pieces_copy(void *into, const struct iovec *pieces, int count)
{
    /* A word or two cost less to move than to call memcpy() for. */
    const size_t word = sizeof(uint64_t);
    if (count == 1 && pieces->iov_len >= word && pieces->iov_len <= 2 * word) {
        const char *from = pieces->iov_base;
        size_t last = pieces->iov_len - word;
        memcpy(into, from, word);
        memcpy((char *)into + last, from + last, word);
        return;
    }
    for (int i = 0; i < count; into = (char *)into + pieces[i++].iov_len)
        fab_copy(into, pieces[i].iov_base, pieces[i].iov_len, false);
}

#endif

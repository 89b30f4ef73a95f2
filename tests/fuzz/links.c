/* What the links read below a bond or a flow: a queue in shared memory, and the messages of a queue
 * pair on the fake device. The `rank` target has TCP's frames and all that lies above. */
#include "tests/fuzz/fuzz.h"

#include "runtime/link/shm.h"
#include "runtime/link/verbs/state.h"
#include "tests/fake/device/fake.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum form { SHARED_MEMORY, VERBS, FORMS };

/* ---- Shared memory. The input sends, polls, and writes over the queues. ---- */

enum deed { SEND, POLL, SCRIBBLE, DEEDS };

/* So many ranks have the shortest rings, which a few fragments go round. */
enum { LOCAL_RANKS = 1024 };

static struct {
    struct fab_link *link;
    bool lost;
} reader;

static void deliver(struct fab_sink *sink, const struct fab_header *header, const void *payload)
{
    (void)sink;
    static char copy[64 * FAB_KIB];
    fuzz_require(!reader.lost && header->bytes <= reader.link->payload_max);
    memcpy(copy, payload, header->bytes);
    fuzz_note("a fragment of %u bytes", header->bytes);
}

static void lose(struct fab_sink *sink)
{
    (void)sink;
    fuzz_require(!reader.lost);
    reader.lost = true;
    fuzz_accepts(FAB_ERR_PEER);
}

static void send_fragment(struct fab_link *link)
{
    static char zeros[64 * FAB_KIB];
    struct fab_header header = {.bytes = fuzz_short() % (link->payload_max + 1)};
    if (!link->send(link, &header, &(struct iovec){zeros, header.bytes}, 1))
        fuzz_note("the queue is full");
}

static void share_memory(void)
{
    static _Alignas(FAB_CACHE_LINE) char belfry[2 * FAB_CACHE_LINE];
    struct fab_sink sink = {deliver, lose};
    struct fab_shm_hub writing, reading;
    struct fab_link *writer;
    struct stat file;
    int fd = -1;
    fab_shm_hub_init(&writing, LOCAL_RANKS);
    fab_shm_hub_init(&reading, LOCAL_RANKS);
    writing.belfry = reading.belfry = (void *)belfry;
    reader.lost = false;
    fuzz_require(fab_shm_link_open(&writing, &fd, 0, 0, &sink, &writer) == FAB_OK &&
                 fab_shm_link_open(&reading, &fd, 0, 0, &sink, &reader.link) == FAB_OK &&
                 fstat(fd, &file) == 0);
    char *queues = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    fuzz_require(queues != MAP_FAILED);

    while (fuzz_has_more()) {
        enum deed deed = fuzz_byte() % DEEDS;
        if (deed == SEND)
            send_fragment(writer);
        else if (deed == POLL)
            reading.hub.poll(&reading.hub);
        else
            fuzz_alter(queues, file.st_size);
    }
    munmap(queues, file.st_size);
    close(fd);
    writer->close(writer);
    reader.link->close(reader.link);
}

/* ---- Verbs. The input is messages, which one end posts behind its path's back. ---- */

static struct end {
    struct fab_path_sink sink;
    struct fab_verbs *verbs;
    struct fab_path *path;
    struct fab_verbs_endpoint endpoint;
    bool failed;
} sender, receiver;

static struct fake_fabric *fabric;
static struct fab_pool outgoing;

static void arrive(struct fab_path_sink *sink, const struct fab_frame *frame, const void *payload)
{
    static char copy[FAB_VERBS_PAYLOAD_MAX];
    fuzz_require(sink == &receiver.sink && !receiver.failed);
    fuzz_require(payload ? frame->header.bytes <= sizeof copy : frame->flags & FAB_FRAME_WRITTEN);
    if (payload)
        memcpy(copy, payload, frame->header.bytes);
    fuzz_note("a frame of %u bytes%s", frame->header.bytes, payload ? "" : ", written");
}

static void fail(struct fab_path_sink *sink)
{
    struct end *end = fab_container_of(sink, struct end, sink);
    fuzz_require(!end->failed);
    end->failed = true;
    fuzz_accepts(FAB_ERR_PEER);
}

/* Both ends are on one host. They last, since their buffers take long to pin. */
static void open_device(void)
{
    struct fab_settings settings;
    struct fab_port_addresses ports;
    fabric = fake_fabric_create(1);
    fake_add_device(fabric->hosts, IBV_LINK_LAYER_INFINIBAND, 0);
    fake_enter(fabric->hosts);
    fuzz_require(fab_settings_load(&settings) == FAB_OK &&
                 fab_verbs_open(&settings, 2, &sender.verbs, &ports) == FAB_OK &&
                 fab_verbs_open(&settings, 2, &receiver.verbs, &ports) == FAB_OK &&
                 fab_verbs_use_rail(sender.verbs, 0) == FAB_OK &&
                 fab_pool_open(&outgoing, sender.verbs->rails->domain, FAB_BUFFER_BYTES));
}

static void open_path(struct end *end)
{
    *end = (struct end){{arrive, fail}, .verbs = end->verbs};
    fuzz_require(fab_verbs_path_open(end->verbs, 0, &end->sink, &end->path, &end->endpoint) ==
                 FAB_OK);
}

static void close_path(struct end *end)
{
    end->path->close(end->path);
    while (!fab_list_empty(&end->verbs->draining))
        fab_verbs_tend(end->verbs);
}

static void post_message(void)
{
    struct ibv_sge place = fab_pool_place(&outgoing, 0);
    struct ibv_send_wr *refused, request = {.sg_list = &place,
                                            .num_sge = 1,
                                            .opcode = IBV_WR_SEND,
                                            .send_flags = IBV_SEND_SIGNALED};
    place.length = 1 + fuzz_short() % FAB_BUFFER_BYTES;
    memset(outgoing.base, 0, place.length);
    fuzz_alter(outgoing.base, place.length);
    fuzz_require(ibv_post_send(fab_verbs_path_of(sender.path)->pair.handle, &request, &refused) ==
                 0);
    struct ibv_wc completion;
    while (ibv_poll_cq(sender.verbs->rails->completions, 1, &completion) == 0)
        ;
    while (fab_verbs_poll(fab_verbs_hub(receiver.verbs)))
        ;
}

static void use_verbs(void)
{
    if (!fabric)
        open_device();
    open_path(&sender);
    open_path(&receiver);
    fuzz_require(fab_verbs_path_connect(sender.path, &receiver.endpoint, 0) == FAB_OK &&
                 fab_verbs_path_connect(receiver.path, &sender.endpoint, 0) == FAB_OK);
    while (fuzz_has_more() && !receiver.failed)
        post_message();
    close_path(&sender);
    close_path(&receiver);

    FAKE_LOCK(fabric);
    fuzz_require(!*fabric->violation);
    fab_list_each_safe (node, &fabric->flows)
        free(FAKE_FLOW(node));
    fab_list_init(&fabric->flows);
}

void fuzz_target(void)
{
    if (fuzz_byte() % FORMS == VERBS)
        use_verbs();
    else
        share_memory();
}

/* ---- Samples ---- */

/* Places in a queue, and the handle of a path that is alone. */
enum { WRITER_WAITS = 2 * sizeof(uint64_t), FIRST_SLOT = 4 * FAB_CACHE_LINE, HANDLE = 1 };

static void put_send(size_t bytes)
{
    fuzz_put_byte(SEND);
    fuzz_put_short(bytes);
}

/* A message of `length` bytes. It starts with `word`, and holds a frame from `offset` on. */
static void put_message(size_t length, uint32_t word, size_t offset, struct fab_frame frame)
{
    char start[sizeof word + sizeof frame] = {0};
    memcpy(start + offset, &frame, sizeof frame);
    memcpy(start, &word, sizeof word);
    fuzz_put_short(length - 1);
    fuzz_put_change(0, start, fab_min(length, offset + sizeof frame));
}

static void put_whole(size_t length, struct fab_frame frame)
{
    put_message(length, HANDLE, 0, frame);
}

static void put_piece(size_t bytes, struct fab_frame frame)
{
    put_message(sizeof(uint32_t) + bytes, HANDLE | FAB_WORD_PIECE, sizeof(uint32_t), frame);
}

void fuzz_samples(void)
{
    fuzz_put_byte(SHARED_MEMORY);
    for (int i = 0; i < 12; i++) {
        put_send(i == 11 ? 8 : 3000);
        fuzz_put_byte(POLL);
    }
    fuzz_sample("fragments that go round the ring", "a fragment of 8 bytes");

    fuzz_put_byte(SHARED_MEMORY);
    for (int i = 0; i < 5; i++)
        put_send(4096);
    fuzz_sample("a full queue", "the queue is full");

    fuzz_put_byte(SHARED_MEMORY);
    put_send(8);
    fuzz_put_byte(SCRIBBLE);
    fuzz_put_change(FIRST_SLOT + offsetof(struct fab_header, bytes), &(uint32_t){1 << 30}, 4);
    fuzz_put_byte(POLL);
    fuzz_put_byte(POLL);
    fuzz_sample("a fragment longer than the queue", "its queue in shared memory is damaged");

    fuzz_put_byte(SHARED_MEMORY);
    fuzz_put_byte(SCRIBBLE);
    fuzz_put_change(WRITER_WAITS, &(uint8_t){255}, 1);
    put_send(8);
    fuzz_put_byte(POLL);
    fuzz_sample("a flag that is neither 0 nor 1", "a fragment of 8 bytes");

    const size_t frame = sizeof(struct fab_frame);
    fuzz_put_byte(VERBS);
    put_whole(frame + 8, (struct fab_frame){.header.bytes = 8});
    put_whole(frame, (struct fab_frame){.flags = FAB_FRAME_WRITTEN, .header.bytes = 9000});
    fuzz_sample("whole frames", "a frame of 8 bytes\na frame of 9000 bytes, written\n");

    fuzz_put_byte(VERBS);
    put_piece(frame, (struct fab_frame){.header.bytes = 100});
    put_piece(100, (struct fab_frame){0});
    fuzz_sample("a frame in pieces", "a frame of 100 bytes\n");

    fuzz_put_byte(VERBS);
    put_whole(frame + 8, (struct fab_frame){.header.bytes = 9});
    fuzz_sample("a frame that is cut short", "make sense of a frame");

    fuzz_put_byte(VERBS);
    put_piece(frame, (struct fab_frame){.header.bytes = UINT32_MAX});
    put_piece(FAB_VERBS_PAYLOAD_MAX + 1, (struct fab_frame){0});
    fuzz_sample("pieces past a frame's size", "put a frame together");
}

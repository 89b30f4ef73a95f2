/* Buffered sends. The copies are on the heap, and the attached buffer only limits their bytes. */
#include "bindings/mpi/call/message.h"
#include "bindings/mpi/call/stray.h"

struct letter {
    struct mpi_data data;
    struct mpi_peer peer;
};

struct loan {
    struct mpi_pool *pool;
    MPI_Count bytes;
};

static struct mpi_pool process_pool;

static void repay(void *chore)
{
    const struct loan *loan = chore;
    loan->pool->used -= loan->bytes;
}

static bool has_room(const struct mpi_pool *pool, size_t bytes)
{
    return pool->buffer == MPI_BUFFER_AUTOMATIC || pool->size - pool->used >= (MPI_Count)bytes;
}

static int borrow(struct mpi_request *send, size_t bytes)
{
    static const struct mpi_chore_ops ops = {.release = repay};
    struct mpi_pool *pool = send->comm->pool.attached ? &send->comm->pool : &process_pool;
    if (!pool->attached)
        return mpi_fail(MPI_ERR_BUFFER, "no buffer is attached");
    if (!has_room(pool, bytes)) {
        fab_progress(send->fab);
        mpi_strays_sweep();
    }
    if (!has_room(pool, bytes))
        return mpi_fail(MPI_ERR_BUFFER, "the attached buffer has %lld bytes free, not %zu",
                        (long long)(pool->size - pool->used), bytes);
    struct loan *loan = mpi_add_chore(send, &ops, sizeof *loan);
    if (!loan)
        return MPI_ERR_NO_MEM;
    *loan = (struct loan){pool, (MPI_Count)bytes};
    pool->used += loan->bytes;
    send->pool = pool;
    return MPI_SUCCESS;
}

static int send_copy(struct mpi_request *send, const struct letter *letter)
{
    struct mpi_span span;
    TRY(borrow(send, letter->data.bytes));
    TRY(mpi_stage_copy(send, &letter->data, READ, &span));
    return mpi_from_fab(fab_send(send->fab, span.at, span.bytes, FAB_U8, letter->peer.rank,
                                 letter->peer.tag, mpi_message_opts(send, mpi_part(send))));
}

/* The send is a request of its own, so the program's is finished at once. */
static int post(void *letter, struct mpi_request *call)
{
    MPI_Request handle;
    struct mpi_request *send;
    TRY(mpi_begin(call->comm->attributes.owner, IMMEDIATE, &handle, &send));
    TRY(mpi_end(send, send_copy(send, letter), &handle));
    mpi_stray_adopt(send);
    return MPI_SUCCESS;
}

static void release(void *letter)
{
    mpi_type_release(((struct letter *)letter)->data.type);
}

static int send_buffered(struct mpi_request *call, const void *buffer, MPI_Count count,
                         MPI_Datatype datatype, int rank, int tag)
{
    static const struct mpi_chore_ops ops = {.before = post, .release = release};
    struct letter letter;
    TRY(mpi_data_describe(buffer, count, datatype, &letter.data));
    TRY(mpi_peer_find(call->comm, rank, tag, false, &letter.peer));
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    if (call->form != PERSISTENT)
        return post(&letter, call);
    struct letter *kept = mpi_add_chore(call, &ops, sizeof *kept);
    if (!kept)
        return MPI_ERR_NO_MEM;
    *kept = letter;
    mpi_retain(&letter.data.type->object);
    return MPI_SUCCESS;
}

static int attach(struct mpi_pool *pool, void *buffer, MPI_Count size)
{
    TRY(mpi_check_running());
    if (buffer == MPI_BUFFER_AUTOMATIC)
        size = 0;
    TRY(NOT_NEGATIVE(MPI_ERR_ARG, size));
    if (pool->attached || (!buffer && size > 0))
        return mpi_fail(MPI_ERR_BUFFER, "%s",
                        pool->attached ? "a buffer is attached already" : "the buffer is null");
    pool->attached = true;
    pool->buffer = buffer;
    pool->size = size;
    return MPI_SUCCESS;
}

static int detach(struct mpi_pool *pool, void **buffer_addr, const void *size)
{
    TRY(mpi_check_running());
    TRY(GIVEN(buffer_addr && size));
    if (!pool->attached) {
        pool->buffer = NULL;
        pool->size = 0;
    }
    *buffer_addr = pool->buffer;
    pool->attached = false;
    return mpi_strays_flush(pool);
}

#define SEND send_buffered(call, buf, count, datatype, dest, tag)

#define BUFFERED(_c, Count)                                                                        \
    BLOCKING_FUNCTION(Bsend##_c, SEND, SEND_PARAMETERS(Count))                                     \
    REQUEST_FUNCTION(Ibsend##_c, IMMEDIATE, SEND, SEND_PARAMETERS(Count))                          \
    REQUEST_FUNCTION(Bsend_init##_c, PERSISTENT, SEND, SEND_PARAMETERS(Count))                     \
    FUNCTION(Buffer_attach##_c, void *buffer, Count size)                                          \
    {                                                                                              \
        return RAISE(attach(&process_pool, buffer, size));                                         \
    }                                                                                              \
    FUNCTION(Buffer_detach##_c, void *buffer_addr, Count size[])                                   \
    {                                                                                              \
        ENSURE(detach(&process_pool, buffer_addr, size));                                          \
        STORE(size, process_pool.size);                                                            \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    FUNCTION(Comm_attach_buffer##_c, MPI_Comm comm, void *buffer, Count size)                      \
    {                                                                                              \
        struct mpi_comm *self;                                                                     \
        ENSURE(mpi_comm_get(comm, &self));                                                         \
        return RAISE_ON(comm, attach(&self->pool, buffer, size));                                  \
    }                                                                                              \
    FUNCTION(Comm_detach_buffer##_c, MPI_Comm comm, void *buffer_addr, Count size[])               \
    {                                                                                              \
        struct mpi_comm *self;                                                                     \
        ENSURE(mpi_comm_get(comm, &self));                                                         \
        ENSURE_ON(comm, detach(&self->pool, buffer_addr, size));                                   \
        STORE(size, self->pool.size);                                                              \
        return MPI_SUCCESS;                                                                        \
    }

BOTH_WIDTHS(BUFFERED)

FUNCTION(Buffer_flush, void)
{
    ENSURE(mpi_check_running());
    return RAISE(mpi_strays_flush(&process_pool));
}

FUNCTION(Comm_flush_buffer, MPI_Comm comm)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    return RAISE_ON(comm, mpi_strays_flush(&self->pool));
}

FUNCTION(Buffer_iflush, MPI_Request *request)
{
    struct mpi_request *call;
    ENSURE(mpi_begin(MPI_COMM_SELF, IMMEDIATE, request, &call));
    return RAISE(mpi_end(call, mpi_strays_hand_over(call, &process_pool), request));
}

REQUEST_FUNCTION(Comm_iflush_buffer, IMMEDIATE, mpi_strays_hand_over(call, &call->comm->pool),
                 MPI_Comm comm)

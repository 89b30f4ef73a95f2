/* fabcoll: collectives over shared memory, verbs and TCP.
 *
 * A job's processes are its ranks. fab_init() gives each the world, the communicator of them all.
 * Every function that can fail returns a status, and fab_last_error() then says why.
 * Counts and offsets are in elements. Buffers need only their element's alignment.
 * All ranks of a communicator make its collective calls in the same order. One thread at a time
 * may call collectives on a communicator; different communicators may be used at once. */
#ifndef FABCOLL_H
#define FABCOLL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fab_claim fab_claim;     /* a message that a probe has set aside */
typedef struct fab_comm fab_comm;       /* a communicator: ranks that call collectives together */
typedef struct fab_config fab_config;   /* settings for fab_init() */
typedef struct fab_mem fab_mem;         /* registered memory */
typedef struct fab_request fab_request; /* a non-blocking or persistent call */

/* Later releases may add values to any enum. Each *_RANGE_ only keeps its enum 32 bits wide. */

/* ---- Errors ---- */

typedef enum fab_status {
    FAB_OK = 0,
    FAB_ERR_ARGUMENT = 1,   /* the call was refused and had no effect */
    FAB_ERR_SETTING = 2,    /* a FABCOLL_* variable, configuration key or file is wrong */
    FAB_ERR_MEMORY = 3,     /* an allocation failed */
    FAB_ERR_SYSTEM = 4,     /* a system call or a device failed */
    FAB_ERR_BOOTSTRAP = 5,  /* the ranks could not find each other */
    FAB_ERR_PEER = 6,       /* another rank has gone or cannot be reached */
    FAB_ERR_MISMATCH = 7,   /* ranks disagree about a call */
    FAB_ERR_TIMEOUT = 8,    /* another rank did not take part in time */
    FAB_ERR_TRUNCATED = 9,  /* a message was longer than the buffer that received it */
    FAB_ERR_CANCELLED = 10, /* fab_cancel() took the request back */
    FAB_ERR_ABORTED = 11,   /* a rank called fab_comm_abort() */
    FAB_STATUS_RANGE_ = 0x7fffffff
} fab_status;

/* This thread's last failure, as a full sentence. Read it before the thread's next call, which may
 * overwrite it even if it succeeds. */
const char *fab_last_error(void);
const char *fab_status_name(fab_status status); /* such as "FAB_ERR_PEER" */
const char *fab_version(void);                  /* of the library that is loaded, such as "0.3.4" */

/* ---- Types and operations ---- */

typedef enum fab_dtype {
    FAB_I8 = 0,
    FAB_U8 = 1,
    FAB_I16 = 2,
    FAB_U16 = 3,
    FAB_I32 = 4,
    FAB_U32 = 5,
    FAB_I64 = 6,
    FAB_U64 = 7,
    FAB_F8E4M3 = 8, /* OCP E4M3: no infinities, largest value 448 */
    FAB_F8E5M2 = 9, /* OCP E5M2 */
    FAB_F16 = 10,
    FAB_BF16 = 11,
    FAB_F32 = 12,
    FAB_F64 = 13,
    /* Records of so many bytes, at any address. Only an operation of your own can reduce them. */
    FAB_RECORD2 = 33,
    FAB_RECORD4 = 34,
    FAB_RECORD8 = 35,
    FAB_RECORD16 = 36,
    FAB_DTYPE_RANGE_ = 0x7fffffff
} fab_dtype;

typedef enum fab_op {
    FAB_SUM = 0, /* integers wrap */
    FAB_PROD = 1,
    FAB_MIN = 2, /* a NaN wins, and -0 is below +0 */
    FAB_MAX = 3,
    FAB_AVG = 4,  /* finite for finite values; integers round toward zero */
    FAB_LAND = 5, /* the logical and bitwise operations take integer types only */
    FAB_LOR = 6,
    FAB_LXOR = 7,
    FAB_BAND = 8,
    FAB_BOR = 9,
    FAB_BXOR = 10,
    FAB_OP_RANGE_ = 0x7fffffff /* fab_op_create() gives further values */
} fab_op;

/* These three give 0 or NULL for an unknown value. Names are lower case: "bf16", "sum". */
size_t fab_dtype_size(fab_dtype dtype);
const char *fab_dtype_name(fab_dtype dtype);
const char *fab_op_name(fab_op op);

/* Sets right[i] = left[i] (op) right[i], where `left` comes from the lower ranks. The operation
 * must be associative. It may run on any thread, and must not call fabcoll. */
typedef void fab_op_fn(const void *left, void *right, size_t count, fab_dtype dtype, void *context);

/* An operation that is not commutative is applied in rank order. Requests that use an operation
 * keep it, so it may be freed at any time. */
fab_status fab_op_create(fab_op_fn *function, void *context, bool commutative, fab_op *op);
fab_status fab_op_free(fab_op op);

/* Sets right[i] = left[i] (op) right[i] as a collective of two ranks would. It needs no job. */
fab_status fab_reduce_local(const void *left, void *right, size_t count, fab_dtype dtype,
                            fab_op op);

/* ---- Starting and ending ---- */

/* Gathers `bytes` bytes from every rank into `all`, in rank order. Returns 0 on success. */
typedef int fab_bootstrap_fn(const void *mine, void *all, size_t bytes, void *context);

fab_status fab_config_create(fab_config **config);
void fab_config_free(fab_config *config);

/* Overrides a FABCOLL_* variable. The key may omit the prefix and is in any case: "timeout". */
fab_status fab_config_set(fab_config *config, const char *key, const char *value);

/* Finds the other ranks through `allgather`, not through a launcher. Only fab_init() calls it. */
fab_status fab_config_set_bootstrap(fab_config *config, int rank, int size,
                                    fab_bootstrap_fn *allgather, void *context);

/* Joins the job. `config` may be NULL, and may be freed afterwards. With no launcher, the caller is
 * rank 0 of 1. */
fab_status fab_init(const fab_config *config, fab_comm **world);

/* Waits for the other ranks, then frees `world` and all communicators and requests made from it.
 * Everything is freed even if the status is a failure. */
fab_status fab_finalize(fab_comm *world);

/* ---- Communicators ---- */

/* These give -1 for a null communicator or a rank out of range. */
int fab_comm_rank(const fab_comm *comm);
int fab_comm_size(const fab_comm *comm);
int fab_comm_host_count(const fab_comm *comm);
int fab_comm_host(const fab_comm *comm, int rank); /* hosts are numbered by their lowest rank */

#define FAB_NO_COLOR (-1)

/* Ranks of one color form a communicator, ordered by key and then by rank. A rank that passes
 * FAB_NO_COLOR gets NULL. Every rank of `comm` makes these calls, in the same order. */
fab_status fab_comm_split(fab_comm *comm, int color, int key, fab_comm **part);
fab_status fab_comm_dup(fab_comm *comm, fab_comm **copy);

/* A communicator of `count` of the ranks of `comm`, in the order given. Only they make the call,
 * with the same list and `label`. Calls with equal lists and labels pair up in the order made, so
 * threads that make them at once need labels of their own. */
fab_status fab_comm_subset(fab_comm *comm, const int *ranks, int count, uint64_t label,
                           fab_comm **part);

/* Requests on `comm` stay valid. */
fab_status fab_comm_free(fab_comm *comm);

/* Fails `comm` on all its ranks: running and later calls give FAB_ERR_ABORTED, unless it had failed
 * already. Any thread may call it, and it returns at once. It frees nothing, and a call's buffers
 * are in use until that call, or the wait for its request, has returned. */
fab_status fab_comm_abort(fab_comm *comm);

/* Makes a communicator of the ranks that are left, in their old order. All of them call it, mostly
 * after a call on `comm` has failed, and all get the same ranks. One that dies meanwhile may still
 * be among them; the next call then fails, and they can shrink again. A rank that the others have
 * gone on without gets FAB_ERR_PEER. */
fab_status fab_comm_shrink(fab_comm *comm, fab_comm **survivors);

#define FAB_TRANSPORT_SHM   0x1U
#define FAB_TRANSPORT_VERBS 0x2U
#define FAB_TRANSPORT_TCP   0x4U

/* What this rank's last finished collective on `comm` used: "" and 0 before the first. */
const char *fab_comm_last_algorithm(const fab_comm *comm);
unsigned fab_comm_last_transports(const fab_comm *comm);

/* The algorithms' names, from index 0 until NULL. */
const char *fab_algorithm_name(int index);

/* ---- Registered memory ----
 *
 * Any host memory may be a buffer. Where a buffer lies within registered memory, RDMA devices read
 * and write it in place. Registering is local, and serves all communicators of `comm`'s world. */

typedef enum fab_mem_kind { FAB_MEM_HOST = 0, FAB_MEM_KIND_RANGE_ = 0x7fffffff } fab_mem_kind;

typedef struct fab_mem_desc {
    uint32_t size; /* sizeof(fab_mem_desc), so that the struct can grow */
    fab_mem_kind kind;
    void *address;
    size_t bytes;
} fab_mem_desc;

/* clang-format off */
#define FAB_MEM_DESC_INIT {sizeof(fab_mem_desc), FAB_MEM_HOST, NULL, 0}
/* clang-format on */

/* The memory must stay mapped until its handle is freed. */
fab_status fab_mem_register(fab_comm *comm, const fab_mem_desc *desc, fab_mem **mem);

/* Zeroed, page-aligned memory that is registered, and is freed with its handle. It may be shared
 * with the host's other ranks, and then with a child of fork() too, unless FABCOLL_LOANS is 0. */
fab_status fab_mem_alloc(fab_comm *comm, size_t bytes, fab_mem **mem);
void *fab_mem_address(const fab_mem *mem);

/* No running call may be using the memory. fab_finalize() frees the handles that are left. */
fab_status fab_mem_free(fab_mem *mem);

/* ---- Options and requests ----
 *
 * Start from FAB_OPTS_INIT. A call reads its options before it returns, but uses its buffers until
 * its request has finished. */

#define FAB_PERSISTENT   0x1U /* only prepare the request; fab_start() runs it, many times */
#define FAB_REPRODUCIBLE 0x2U /* the result's bits depend on the ranks' values alone */
#define FAB_SYNCHRONOUS  0x4U /* a send does not finish before a receive has matched it */

typedef struct fab_opts {
    uint32_t size;         /* sizeof(fab_opts), so that the struct can grow */
    uint32_t flags;        /* FAB_PERSISTENT, FAB_REPRODUCIBLE, FAB_SYNCHRONOUS */
    fab_request **request; /* if set, the call returns at once and stores a request here */
    double timeout;        /* seconds without progress; 0 means FABCOLL_TIMEOUT */
    const char *algorithm; /* as FABCOLL_ALGO, for this call; NULL means that setting */
} fab_opts;

/* clang-format off */
#define FAB_OPTS_INIT {sizeof(fab_opts), 0, NULL, 0.0, NULL}
/* clang-format on */

/* Runs a persistent request. Starts count as collective calls, so their order must agree. */
fab_status fab_start(fab_request *request);

/* Both return the status of a request that has finished, then free it and clear `*request`
 * unless it is persistent. A null `*request` counts as finished. */
fab_status fab_wait(fab_request **request);
fab_status fab_test(fab_request **request, bool *done);

/* Whether fab_wait() would return at once. It advances nothing; fab_progress() advances all the
 * requests of the world that `comm` comes from, as far as they go without waiting. */
bool fab_request_done(fab_request *request);
fab_status fab_progress(fab_comm *comm);

/* Waits until one of a world's requests has finished, and leaves its status for fab_wait(). Null
 * requests and those that are not started are passed over; if that is all, `*index` is `count`. */
fab_status fab_wait_any(fab_request *const *requests, size_t count, size_t *index);

/* A receive or a probe that has no message yet finishes with FAB_ERR_CANCELLED. Any other request
 * goes on. Either way it must still be waited for. */
fab_status fab_cancel(fab_request *request);

/* Frees a request that is not running. */
fab_status fab_request_free(fab_request *request);

/* ---- Collectives ----
 *
 * `opts` may be NULL. Buffers may overlap only in the way that each call names as in place.
 * In the uneven (v) forms, block r has counts[r] elements and starts at element offsets[r];
 * null offsets pack the blocks in rank order. The arrays may be reused once the call returns. */

fab_status fab_barrier(fab_comm *comm, const fab_opts *opts);

fab_status fab_broadcast(fab_comm *comm, void *buffer, size_t count, fab_dtype dtype, int root,
                         const fab_opts *opts);

/* In place: send == recv. fab_reduce() uses `recv` on the root only. Rank r of fab_scan() gets
 * the reduction of ranks 0 to r, and of fab_exscan() 0 to r - 1, leaving rank 0's `recv` as it
 * was. The scans do not take FAB_AVG. */
fab_status fab_allreduce(fab_comm *comm, const void *send, void *recv, size_t count,
                         fab_dtype dtype, fab_op op, const fab_opts *opts);
fab_status fab_reduce(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                      fab_op op, int root, const fab_opts *opts);
fab_status fab_scan(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                    fab_op op, const fab_opts *opts);
fab_status fab_exscan(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                      fab_op op, const fab_opts *opts);

/* `send` has a block of `count` for each rank, and rank r receives the reduction of block r.
 * In place: recv == send, or `recv` is this rank's block of `send`. */
fab_status fab_reduce_scatter(fab_comm *comm, const void *send, void *recv, size_t count,
                              fab_dtype dtype, fab_op op, const fab_opts *opts);
fab_status fab_reduce_scatterv(fab_comm *comm, const void *send, void *recv, const size_t *counts,
                               fab_dtype dtype, fab_op op, const fab_opts *opts);

/* `recv` has a block of `count` for each rank. In place: `send` is this rank's block of `recv`.
 * The rooted forms use `recv`, `counts` and `offsets` on the root only. */
fab_status fab_allgather(fab_comm *comm, const void *send, void *recv, size_t count,
                         fab_dtype dtype, const fab_opts *opts);
fab_status fab_allgatherv(fab_comm *comm, const void *send, void *recv, const size_t *counts,
                          const size_t *offsets, fab_dtype dtype, const fab_opts *opts);
fab_status fab_gather(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                      int root, const fab_opts *opts);
fab_status fab_gatherv(fab_comm *comm, const void *send, size_t count, void *recv,
                       const size_t *counts, const size_t *offsets, fab_dtype dtype, int root,
                       const fab_opts *opts);

/* `send`, `counts` and `offsets` are used on the root only.
 * In place: `recv` is the root's block of `send`. */
fab_status fab_scatter(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                       int root, const fab_opts *opts);
fab_status fab_scatterv(fab_comm *comm, const void *send, const size_t *counts,
                        const size_t *offsets, void *recv, size_t count, fab_dtype dtype, int root,
                        const fab_opts *opts);

/* Both buffers have a block of `count` for each rank.
 * In place, on all ranks or on none: send == recv, with the same counts and offsets. */
fab_status fab_alltoall(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                        const fab_opts *opts);
fab_status fab_alltoallv(fab_comm *comm, const void *send, const size_t *send_counts,
                         const size_t *send_offsets, void *recv, const size_t *recv_counts,
                         const size_t *recv_offsets, fab_dtype dtype, const fab_opts *opts);

/* ---- Messages between two ranks ----
 *
 * `rank` is the other side. Receives and probes also take FAB_ANY_RANK and FAB_ANY_TAG.
 * Tags are not negative. Messages from one rank match receives in the order they were sent.
 * A send may wait for its receive. */

#define FAB_ANY_RANK (-1)
#define FAB_ANY_TAG  (-1)

typedef struct fab_envelope {
    int rank; /* the sender */
    int tag;
    size_t bytes; /* as sent, even if the buffer held less */
} fab_envelope;

fab_status fab_send(fab_comm *comm, const void *buffer, size_t count, fab_dtype dtype, int rank,
                    int tag, const fab_opts *opts);

/* Receives up to `count` elements. `envelope` may be NULL, and is filled when the call finishes. */
fab_status fab_recv(fab_comm *comm, void *buffer, size_t count, fab_dtype dtype, int rank, int tag,
                    fab_envelope *envelope, const fab_opts *opts);

/* Describe the message that a receive would match, and leave it there. fab_probe() waits for one.
 * If `claim` is not NULL the message is set aside, and only fab_recv_claimed() can take it, once.
 */
fab_status fab_probe(fab_comm *comm, int rank, int tag, fab_envelope *envelope, fab_claim **claim,
                     const fab_opts *opts);
fab_status fab_try_probe(fab_comm *comm, int rank, int tag, fab_envelope *envelope,
                         fab_claim **claim, bool *found);
fab_status fab_recv_claimed(fab_comm *comm, void *buffer, size_t count, fab_dtype dtype,
                            fab_claim *claim, fab_envelope *envelope, const fab_opts *opts);

#ifdef __cplusplus
}
#endif

#endif

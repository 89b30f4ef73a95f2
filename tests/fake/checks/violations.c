/* Every misuse that the fake looks for, made on purpose. */
#include "tests/fake/checks/rig.h"

#include <errno.h>
#include <sys/mman.h>

static struct end *const a = &rig.a, *const b = &rig.b;
static struct ibv_qp_attr *const wanted = &rig.a.attributes;
static struct ibv_ah_attr *const path = &rig.a.attributes.ah_attr;

#define AT_OPEN(words, ...)           TRY(ROCE, words, __VA_ARGS__; rig_open())
#define AT_CONNECT(layer, words, ...) TRY(layer, words, __VA_ARGS__; REQUIRE(rig_connect() != 0))
#define AT_POST(words, ...)           TRY(ROCE, words, __VA_ARGS__; REQUIRE(rig_post() != 0))
#define ON_THE_WIRE(status, words, ...)                                                            \
    TRY(ROCE, words, __VA_ARGS__; REQUIRE(rig_send() == (status)))

SCENARIO(fake_allows_a_correct_program)
{
    for (int layer = INFINIBAND; layer <= ROCE; layer++) {
        rig_plan(layer);
        REQUIRE(rig_send() == IBV_WC_SUCCESS && rig_completion(b).byte_len == RIG_BYTES);
        REQUIRE(memcmp(a->memory, b->memory, RIG_BYTES) == 0 && a->port->bytes == RIG_BYTES);
        REQUIRE_WITHIN(rig.fabric->hosts[0].pinned, RIG_BYTES + 1, RIG_BYTES + 3 * 4096);
        rig_close(a);
        rig_close(b);
        fake_fabric_audit(rig.fabric);
        REQUIRE(rig.fabric->hosts[0].pinned == 0);
        rig_judge(__FILE__, __LINE__, NULL);
    }
}

SCENARIO(fake_checks_sizes)
{
    struct ibv_port_attr facts;
    AT_OPEN("such a completion queue", a->completions = 1 << 22);
    AT_OPEN("more than the device has", a->shape.cap.max_send_wr = 1 << 16);
    AT_OPEN("more than the device has", a->port->device->facts.max_sge = 0);
    AT_OPEN("no shared receive queue", a->shares_receives = true,
            a->port->device->facts.max_srq = 0);
    TRY(ROCE, "another context", rig_open(); ibv_create_qp(b->pd, &a->shape));
    TRY(ROCE, "no port 2", rig_open(); ibv_query_port(a->context, 2, &facts));
}

SCENARIO(fake_checks_states_and_attributes)
{
    AT_CONNECT(ROCE, "to RTS is from state 1", a->masks[IBV_QPS_RTR] = 0);
    AT_CONNECT(ROCE, "mask for ibv_modify_qp to INIT", a->masks[IBV_QPS_INIT] |= IBV_QP_QKEY);
    AT_CONNECT(ROCE, "mask for ibv_modify_qp to RTR",
               a->masks[IBV_QPS_RTR] &= ~IBV_QP_MIN_RNR_TIMER);
    AT_CONNECT(ROCE, "mask for ibv_modify_qp to RTS", a->masks[IBV_QPS_RTS] &= ~IBV_QP_TIMEOUT);
    AT_CONNECT(ROCE, "is in RESET", a->masks[IBV_QPS_INIT] = 0);
    AT_CONNECT(ROCE, "no port 2", wanted->port_num = 2);
    AT_CONNECT(INFINIBAND, "no pkey at index 1", wanted->pkey_index = 1);
    AT_CONNECT(ROCE, "MTU", a->port->facts.active_mtu = IBV_MTU_1024);
    AT_CONNECT(ROCE, "RTR is out of range", wanted->max_dest_rd_atomic = 17);
    AT_CONNECT(ROCE, "RTS is out of range", wanted->sq_psn = 1 << 24);
    AT_CONNECT(ROCE, "for ever", wanted->timeout = 0);
    AT_CONNECT(ROCE, "for ever", wanted->retry_cnt = 7, a->port->device->soft = true);
    AT_CONNECT(ROCE, "no receive is posted", a->receives = 0);
    AT_CONNECT(ROCE, "iWARP", a->port->device->verbs.transport_type = IBV_TRANSPORT_IWARP);
    AT_POST("before RTS", a->masks[IBV_QPS_RTS] = 0);
}

SCENARIO(fake_checks_addresses)
{
    AT_CONNECT(ROCE, "no GRH", path->is_global = 0);
    AT_CONNECT(INFINIBAND, "no GRH", a->port->facts.flags = IBV_QPF_GRH_REQUIRED);
    AT_CONNECT(INFINIBAND, "no LID", path->dlid = 0);
    AT_CONNECT(ROCE, "hop limit", path->grh.hop_limit = 1);
    AT_CONNECT(ROCE, "hole", path->grh.sgid_index = 4);
    AT_CONNECT(ROCE, "IPv4 to IPv6", path->grh.sgid_index = 1);
    AT_CONNECT(ROCE, "flow label", path->grh.flow_label = 1 << 20);
    AT_CONNECT(ROCE, "service level", path->sl = 16);
    AT_CONNECT(ROCE, "another port", path->port_num = 0);
    AT_CONNECT(INFINIBAND, "InfiniBand to Ethernet", b->port->facts.link_layer = ROCE);
}

static void set_ece(struct end *end, uint32_t options)
{
    struct ibv_ece ece;
    end->port->device->ece = 3;
    REQUIRE(ibv_query_ece(end->qp, &ece) == 0 && ece.options == 3);
    ece.options = options;
    ibv_set_ece(end->qp, &ece);
}

SCENARIO(fake_checks_that_the_ends_agree)
{
    enum { LOST = IBV_WC_RETRY_EXC_ERR };
    ON_THE_WIRE((int)LOST, "on the MTU", wanted->path_mtu = IBV_MTU_1024);
    ON_THE_WIRE((int)LOST, "first packet", wanted->sq_psn = 5);
    ON_THE_WIRE((int)LOST, "depth of reads", wanted->max_rd_atomic = 2);
    ON_THE_WIRE((int)LOST, "version of RoCE", path->grh.sgid_index = 2);
    ON_THE_WIRE((int)LOST, "on ECE", rig_open(), set_ece(a, 1), set_ece(b, 3));
    ON_THE_WIRE(IBV_WC_SUCCESS, NULL, rig_open(), set_ece(a, 7), set_ece(b, 3));
    TRY(ROCE, "ECE is set after RTR", rig_connect(); set_ece(a, 1));
}

static void fill_with_unsignalled_writes(void)
{
    rig_open();
    a->request.opcode = IBV_WR_RDMA_WRITE;
    a->request.send_flags = 0;
    for (int i = 0; i < RIG_DEPTH; i++)
        REQUIRE(rig_post() == 0);
    AWAIT(ibv_poll_cq(a->cq, 0, NULL) == 0 && a->port->bytes == RIG_DEPTH * RIG_BYTES);
}

SCENARIO(fake_checks_queues)
{
    AT_POST("send queue of 4 slots is full", fill_with_unsignalled_writes());
    AT_POST("inline", rig_open(), a->request.send_flags |= IBV_SEND_INLINE);
    AT_POST("max_msg_sz", a->port->facts.max_msg_sz = RIG_BYTES - 1);
    AT_POST("too many pieces", a->shape.cap.max_send_sge = 0);
    AT_POST("empty piece", rig_open(), a->piece.length = 0);
    AT_CONNECT(ROCE, "receive queue of 4 entries is full", a->receives++);
    AT_CONNECT(ROCE, "too many pieces", a->shape.cap.max_recv_sge = 0);
    TRY(ROCE, "could be overrun", a->completions = RIG_DEPTH; rig_post());
    TRY(ROCE, "could be overrun", a->completions = 3; a->shares_receives = true; rig_connect());
}

static void as_write(void)
{
    rig_open();
    a->request.opcode = IBV_WR_RDMA_WRITE;
}

/* The lock keeps the device from reading in between. */
static void post_and_reuse(void)
{
    FAKE_LOCK(rig.fabric);
    REQUIRE(rig_post() == 0);
    a->memory[0] = 'z';
}

static void map_anew(struct end *end)
{
    rig_open();
    REQUIRE(munmap(end->memory, RIG_BYTES) == 0);
    end->memory = mmap(end->memory, RIG_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Its memory goes, and other memory comes at the same address. */
static void seal_and_replace(struct end *end)
{
    struct fake_host *host = end->port->device->host;
    host->watch = (struct fake_watch){end->memory, 1, .sealed = true};
    fake_note_unmapped(host, end->memory, RIG_BYTES);
}

SCENARIO(fake_checks_memory)
{
    const enum ibv_wc_status local = IBV_WC_LOC_PROT_ERR, remote = IBV_WC_REM_ACCESS_ERR;
    ON_THE_WIRE(local, "its key", rig_open(), a->piece.lkey = a->mr->rkey);
    ON_THE_WIRE(local, "its key", rig_open(), a->piece = b->piece);
    ON_THE_WIRE(local, "its key", rig_open(), ibv_dereg_mr(a->mr));
    ON_THE_WIRE(local, "bounds", rig_open(), a->piece.addr++);
    ON_THE_WIRE(local, "unmapped", map_anew(a));
    ON_THE_WIRE(remote, "its key", as_write(), a->request.wr.rdma.rkey = b->mr->lkey);
    ON_THE_WIRE(remote, "bounds", as_write(), a->request.wr.rdma.remote_addr--);
    ON_THE_WIRE(remote, "region does not allow", b->access = IBV_ACCESS_LOCAL_WRITE, as_write());
    ON_THE_WIRE(remote, "pair does not allow", b->attributes.qp_access_flags = 0, as_write());
    ON_THE_WIRE(IBV_WC_REM_INV_REQ_ERR, "too short", rig_open(), b->piece.length--);
    ON_THE_WIRE(IBV_WC_REM_INV_REQ_ERR, "region does not allow", b->access = 0);
    ON_THE_WIRE(IBV_WC_SUCCESS, "sealed", as_write(),
                rig.fabric->hosts[1].watch = (struct fake_watch){b->memory, 1, .sealed = true});
    ON_THE_WIRE(remote, "unmapped", as_write(), seal_and_replace(b));
    ON_THE_WIRE(IBV_WC_SUCCESS, NULL, seal_and_replace(b), as_write());
    TRY(ROCE, "changed before", post_and_reuse(); rig_completion(b); REQUIRE(*b->memory == 'z'));
    AT_OPEN("needs local write", a->access = IBV_ACCESS_REMOTE_WRITE);
    TRY(ROCE, "ibv_fork_init", rig.fabric->hosts[0].fork_status = IBV_FORK_DISABLED; rig_open();
        REQUIRE(ibv_fork_init() == EINVAL));
}

static void destroy_sharing_pair(bool wait_for_event, bool poll)
{
    b->shares_receives = true;
    REQUIRE(rig_send() == IBV_WC_SUCCESS && rig_stop(b) == 0);
    if (wait_for_event) {
        struct ibv_async_event event = rig_event(b);
        REQUIRE(event.event_type == IBV_EVENT_QP_LAST_WQE_REACHED);
        ibv_ack_async_event(&event);
    }
    if (poll)
        rig_completion(b);
    REQUIRE(ibv_destroy_qp(b->qp) == 0 && rig_receive(b) == 0);
}

static void take_completion_event(void)
{
    struct ibv_cq *cq;
    void *context;
    rig_open();
    REQUIRE(ibv_req_notify_cq(b->cq, 0) == 0 && rig_send() == IBV_WC_SUCCESS);
    REQUIRE(ibv_get_cq_event(b->channel, &cq, &context) == 0 && cq == b->cq);
}

SCENARIO(fake_checks_events_and_endings)
{
    struct ibv_cq *cq;
    void *context;
    TRY(ROCE, NULL, destroy_sharing_pair(true, true));
    TRY(ROCE, "last receive", destroy_sharing_pair(false, true));
    TRY(ROCE, "last receive", destroy_sharing_pair(true, false));
    TRY(ROCE, NULL, take_completion_event(); ibv_ack_cq_events(b->cq, 1); rig_close(b));
    TRY(ROCE, "not acknowledged", take_completion_event(); rig_close(b));
    TRY(ROCE, "more events", take_completion_event(); ibv_ack_cq_events(b->cq, 2));
    TRY(ROCE, "not acknowledged", rig_open(); fake_overrun_completions(a->port->device);
        rig_event(a); rig_close(a));
    TRY(ROCE, "would block", rig_open(); ibv_get_cq_event(a->channel, &cq, &context));
    TRY(ROCE, "completion queue is destroyed while", rig_open(); ibv_destroy_cq(a->cq));
    TRY(ROCE, "channel is destroyed while", rig_open(); ibv_destroy_comp_channel(a->channel));
    TRY(ROCE, "domain is destroyed while", rig_open(); ibv_dealloc_pd(a->pd));
    TRY(ROCE, "context is destroyed while", rig_open(); ibv_close_device(a->context));
    TRY(ROCE, "host1 leaked a queue pair", rig_open(); rig_close(a); fake_fabric_audit(rig.fabric));
}

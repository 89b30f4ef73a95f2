/* Each oddity and fault that the fake plays has the effect that the product's tests count on. */
#include "tests/fake/checks/rig.h"

#include <errno.h>

static struct end *const a = &rig.a, *const b = &rig.b;

#define ARRIVES(layer, ...) TRY(layer, NULL, __VA_ARGS__; REQUIRE(rig_send() == IBV_WC_SUCCESS))
#define IS_LOST(layer, ...)                                                                        \
    TRY(layer, NULL, __VA_ARGS__; REQUIRE(rig_send() == IBV_WC_RETRY_EXC_ERR && !*b->memory))
#define SEEMS_LOST(...)                                                                            \
    TRY(ROCE, NULL, __VA_ARGS__; REQUIRE(rig_send() == IBV_WC_RETRY_EXC_ERR);                      \
        REQUIRE(*b->memory == 'a' && a->port->bytes == RIG_BYTES))

static void require_event(struct end *end, enum ibv_event_type type)
{
    struct ibv_async_event event = rig_event(end);
    REQUIRE(event.event_type == type);
    ibv_ack_async_event(&event);
}

SCENARIO(fake_plays_odd_devices)
{
    TRY(ROCE, NULL, a->port->device->inline_max = 48; rig_open(); REQUIRE(!a->qp && b->qp));
    TRY(ROCE, NULL, b->port->device->lacks_rc = true; rig_open();
        REQUIRE(!b->qp && errno == EOPNOTSUPP));
    TRY(ROCE, NULL, rig.fabric->hosts[0].memlock = RIG_BYTES; rig_open(); REQUIRE(a->mr && !a->cq));
    TRY(ROCE, NULL, rig_open(); a->request.opcode = IBV_WR_RDMA_WRITE_WITH_IMM;
        REQUIRE(rig_send() == IBV_WC_SUCCESS);
        REQUIRE(rig_completion(b).opcode == IBV_WC_RECV_RDMA_WITH_IMM);
        a->port->device->lacks_write_with_imm = true; REQUIRE(rig_post() == EINVAL));
    TRY(ROCE, NULL,
        rig.fabric->hosts[0].sabotage =
            (struct fake_sabotage){"ibv_post_send", 1, 1, .error = EBUSY};
        REQUIRE(rig_post() == 0); REQUIRE(rig_post() == EBUSY); REQUIRE(rig_post() == 0));
}

SCENARIO(fake_plays_networks)
{
    TRY(ROCE, NULL, b->port->network = 1; REQUIRE(rig_connect() == ETIMEDOUT));
    IS_LOST(INFINIBAND, b->port->network = 1);
    IS_LOST(INFINIBAND, b->port->pkeys[0] = 0x8001);
    IS_LOST(INFINIBAND, a->port->pkeys[0] = b->port->pkeys[0] = 0x7fff);
    ARRIVES(INFINIBAND, b->port->pkeys[0] = 0x7fff);
    IS_LOST(INFINIBAND, fake_set_gid(b->port, 0, IBV_GID_TYPE_IB, "fec0::1"));
    IS_LOST(ROCE, b->port->switch_mtu = IBV_MTU_1024);
    ARRIVES(ROCE, b->port->switch_mtu = IBV_MTU_1024, rig_open(), a->piece.length = 1024);

    IS_LOST(INFINIBAND, rig_connect(), fake_change_lid(b->port, 9),
            require_event(b, IBV_EVENT_LID_CHANGE));
    IS_LOST(INFINIBAND, rig_connect(), fake_swap_pkeys(b->port, 0, 1),
            require_event(b, IBV_EVENT_PKEY_CHANGE));
    IS_LOST(ROCE, rig_connect(), fake_move_gid(a->port, 3, 9),
            require_event(a, IBV_EVENT_GID_CHANGE));
}

SCENARIO(fake_plays_cuts)
{
    IS_LOST(ROCE, rig_connect(), fake_cut(b->port, FAKE_DOWN),
            require_event(b, IBV_EVENT_PORT_ERR));
    ARRIVES(ROCE, rig_connect(), fake_cut(b->port, FAKE_DOWN), fake_mend(b->port),
            require_event(b, IBV_EVENT_PORT_ERR), require_event(b, IBV_EVENT_PORT_ACTIVE));
    IS_LOST(ROCE, fake_cut(a->port, FAKE_DROPS));
    IS_LOST(ROCE, fake_cut(b->port, FAKE_DEAF));
    SEEMS_LOST(fake_cut(a->port, FAKE_DEAF));
    SEEMS_LOST(fake_cut(b->port, FAKE_LOSES_ACKS));
    SEEMS_LOST(fake_cut(a->port, FAKE_GIVES_UP));
    TRY(ROCE, NULL, rig_connect(); fake_kill(a->port->device);
        require_event(a, IBV_EVENT_DEVICE_FATAL); REQUIRE(!ibv_alloc_pd(a->context));
        struct ibv_wc flushed = rig_completion(a);
        REQUIRE(flushed.status == IBV_WC_WR_FLUSH_ERR && flushed.opcode != IBV_WC_RECV));
    TRY(ROCE, "overrun", a->completions = RIG_DEPTH - 1; rig_connect(); rig_stop(a);
        require_event(a, IBV_EVENT_CQ_ERR));
}

SCENARIO(fake_tears_a_write_and_delivers_it_late)
{
    for (int stopped = 0; stopped < 2; stopped++) {
        rig_plan(ROCE);
        rig.fabric->traps[0] = (struct fake_trap){.spared = 1, .fault = FAKE_HOLDS};
        REQUIRE(rig_send() == IBV_WC_SUCCESS && !rig.fabric->traps[0].sprung);
        memset(b->memory, 0, RIG_BYTES);
        a->request.opcode = IBV_WR_RDMA_WRITE;
        REQUIRE(rig_send() == IBV_WC_RETRY_EXC_ERR && rig.fabric->traps[0].sprung == a->port);
        REQUIRE(b->memory[0] == 0 && b->memory[RIG_BYTES - 1] == 'a');
        rig_close(a);
        REQUIRE(!stopped || rig_stop(b) == 0);
        fake_mend(a->port);
        REQUIRE(rig.fabric->late_packets == 1 && b->memory[0] == (stopped ? 0 : 'a'));
        rig_judge(__FILE__, __LINE__, NULL);
    }
}

static uint64_t not_ready_naks(void)
{
    FAKE_LOCK(rig.fabric);
    return rig.fabric->not_ready_naks;
}

SCENARIO(fake_plays_a_receiver_that_is_not_ready)
{
    TRY(ROCE, NULL, b->receives = 1; a->attributes.rnr_retry = 2; rig_send();
        REQUIRE(rig_send() == IBV_WC_RNR_RETRY_EXC_ERR && not_ready_naks() == 3));
    TRY(ROCE, NULL, b->receives = 1; rig_send(); rig_post(); AWAIT(not_ready_naks() > 8);
        rig_receive(b); REQUIRE(rig_completion(a).status == IBV_WC_SUCCESS));
}

SCENARIO(fake_plays_slow_wires)
{
    int64_t start = fab_clock_now();
    ARRIVES(ROCE, a->port->pace.bytes_per_second = 100 * RIG_BYTES);
    ARRIVES(ROCE, rig_connect(),
            FAKE_FLOW(rig.fabric->flows.next)->pace.bytes_per_second = 100 * RIG_BYTES);
    REQUIRE(fab_clock_now() - start > 19 * FAB_MILLISECOND);
}

/* A second pair shares b's completion queue. Returns whether its message came first. */
static bool is_overtaken(uint64_t seed, int64_t jitter)
{
    rig_plan(ROCE);
    rig.fabric->seed = seed;
    rig.fabric->jitter = jitter;
    REQUIRE(rig_connect() == 0);
    struct ibv_qp *first = a->qp;
    struct ibv_send_wr *bad;
    a->qp = ibv_create_qp(a->pd, &a->shape);
    b->qp = ibv_create_qp(b->pd, &b->shape);
    a->receives = b->receives = a->piece.length = 1;
    {
        FAKE_LOCK(rig.fabric);
        REQUIRE(ibv_post_send(first, &a->request, &bad) == 0 && rig_post() == 0);
    }
    bool overtaken = rig_completion(b).qp_num == b->qp->qp_num;
    rig_judge(__FILE__, __LINE__, NULL);
    return overtaken;
}

SCENARIO(fake_reorders_across_pairs)
{
    uint64_t seed = 0;
    AWAIT(is_overtaken(++seed, 5 * FAB_MILLISECOND));
    REQUIRE(!is_overtaken(seed, 0));
}

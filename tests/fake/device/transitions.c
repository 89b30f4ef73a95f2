/* The states of an RC queue pair, and the attributes that each step takes: see ibv_modify_qp(3). */
#include "tests/fake/device/parts.h"

enum { PKEY_PARTITION = 0x7fff, TIMER_MAX = 31, RETRIES_MAX = 7 };

static int check_init(struct fake_qp *qp, const struct ibv_qp_attr *wanted)
{
    struct fake_device *device = qp->object.context->device;
    struct fake_fabric *fabric = device->host->fabric;
    if (wanted->port_num < 1 || wanted->port_num > device->facts.phys_port_cnt)
        return fake_violate(fabric, "there is no port %d", wanted->port_num);
    const struct fake_port *port = &device->ports[wanted->port_num - 1];
    if (wanted->pkey_index >= port->facts.pkey_tbl_len ||
        !(port->pkeys[wanted->pkey_index] & PKEY_PARTITION))
        return fake_violate(fabric, "there is no pkey at index %d", wanted->pkey_index);
    return 0;
}

static void enter_init(struct fake_qp *qp, const struct ibv_qp_attr *wanted)
{
    qp->port = &qp->object.context->device->ports[wanted->port_num - 1];
    qp->attributes.port_num = wanted->port_num;
    qp->attributes.pkey_index = wanted->pkey_index;
    qp->attributes.qp_access_flags = wanted->qp_access_flags;
}

static int check_rtr(struct fake_qp *qp, const struct ibv_qp_attr *wanted)
{
    struct fake_device *device = qp->port->device;
    struct fake_fabric *fabric = device->host->fabric;
    if (device->verbs.transport_type != IBV_TRANSPORT_IB)
        return fake_violate(fabric, "an iWARP pair can be connected only through rdma_cm");
    if (wanted->path_mtu < IBV_MTU_256 || wanted->path_mtu > qp->port->facts.active_mtu)
        return fake_violate(fabric, "the path's MTU is not one that the port allows");
    if (wanted->rq_psn > FAKE_PSN_MASK || wanted->min_rnr_timer > TIMER_MAX ||
        wanted->max_dest_rd_atomic > device->facts.max_qp_rd_atom)
        return fake_violate(fabric, "an attribute for RTR is out of range");
    if (!(qp->verbs.srq ? FAKE(srq, qp->verbs.srq)->receives : qp->receives).ever_posted)
        return fake_violate(fabric, "no receive is posted before RTR");
    return fake_route_check(qp->port, &wanted->ah_attr);
}

static void enter_rtr(struct fake_qp *qp, const struct ibv_qp_attr *wanted)
{
    qp->attributes.ah_attr = wanted->ah_attr;
    qp->attributes.path_mtu = wanted->path_mtu;
    qp->attributes.dest_qp_num = wanted->dest_qp_num;
    qp->attributes.rq_psn = qp->expected_psn = wanted->rq_psn;
    qp->attributes.max_dest_rd_atomic = wanted->max_dest_rd_atomic;
    qp->attributes.min_rnr_timer = wanted->min_rnr_timer;
    if (wanted->ah_attr.is_global)
        qp->source = qp->port->gids[wanted->ah_attr.grh.sgid_index].gid;

    qp->flow = fake_allocate(sizeof *qp->flow);
    *qp->flow =
        (struct fake_flow){.from = qp->port, .to = fake_route(qp), .ece = qp->ece, .open = true};
    fab_list_append(&qp->port->device->host->fabric->flows, &qp->flow->node);
}

static int check_rts(struct fake_qp *qp, const struct ibv_qp_attr *wanted)
{
    struct fake_device *device = qp->port->device;
    if (wanted->timeout == 0 || (device->soft && wanted->retry_cnt == RETRIES_MAX))
        return fake_violate(device->host->fabric, "the pair would wait for an ACK for ever");
    if (wanted->sq_psn > FAKE_PSN_MASK || wanted->timeout > TIMER_MAX ||
        wanted->retry_cnt > RETRIES_MAX || wanted->rnr_retry > RETRIES_MAX ||
        wanted->max_rd_atomic > device->facts.max_qp_init_rd_atom)
        return fake_violate(device->host->fabric, "an attribute for RTS is out of range");
    return 0;
}

static void enter_rts(struct fake_qp *qp, const struct ibv_qp_attr *wanted)
{
    qp->attributes.sq_psn = qp->next_psn = wanted->sq_psn;
    qp->attributes.timeout = wanted->timeout;
    qp->attributes.retry_cnt = wanted->retry_cnt;
    qp->attributes.rnr_retry = wanted->rnr_retry;
    qp->attributes.max_rd_atomic = wanted->max_rd_atomic;
}

static const struct step {
    const char *name;
    enum ibv_qp_state from;
    int mask;
    int (*check)(struct fake_qp *qp, const struct ibv_qp_attr *wanted);
    void (*enter)(struct fake_qp *qp, const struct ibv_qp_attr *wanted);
} steps[] = {
    [IBV_QPS_INIT] = {"ibv_modify_qp to INIT", IBV_QPS_RESET,
                      IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
                      check_init, enter_init},
    [IBV_QPS_RTR] = {"ibv_modify_qp to RTR", IBV_QPS_INIT,
                     IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                         IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
                     check_rtr, enter_rtr},
    [IBV_QPS_RTS] = {"ibv_modify_qp to RTS", IBV_QPS_RTR,
                     IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT |
                         IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT,
                     check_rts, enter_rts},
};

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
    struct fake_qp *fake = FAKE(qp, qp);
    FAKE_LOCK(FAKE_FABRIC(qp));
    if (attr_mask == IBV_QP_STATE && attr->qp_state == IBV_QPS_ERR) {
        fake->would_not_stop = fake_fails(qp->context, "ibv_modify_qp to ERR");
        if (fake->would_not_stop)
            return errno;
        fake_qp_fail(fake);
        qp->state = IBV_QPS_ERR;
        return 0;
    }
    if (attr->qp_state < IBV_QPS_INIT || attr->qp_state > IBV_QPS_RTS)
        return fake_violate(locked, "the fake has no such step to state %d", attr->qp_state);
    const struct step *step = &steps[attr->qp_state];
    if (qp->state != step->from)
        return fake_violate(locked, "%s is from state %d", step->name, qp->state);
    if (attr_mask != step->mask)
        return fake_violate(locked, "the mask for %s is %#x, not %#x", step->name, attr_mask,
                            step->mask);
    /* Its owner may not have heard yet that the pair has failed. */
    if (fake->state == IBV_QPS_ERR)
        return errno = EINVAL;
    if (step->check(fake, attr) || fake_fails(qp->context, step->name))
        return errno;
    step->enter(fake, attr);
    qp->state = fake->state = attr->qp_state;
    if (fake->flow)
        fake->flow->attributes = fake->attributes;
    return 0;
}

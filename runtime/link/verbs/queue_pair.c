#include "runtime/link/verbs/queue_pair.h"

#include "base/random.h"

#include <errno.h>

enum {
    INLINE_STEP = 16,
    PACKET_NUMBER_MASK = 0xffffff,
    ACK_RETRIES = 6, /* Soft-RoCE takes 7 to mean for ever */
    /* A rank that computes leaves its receive queue to run dry, and its senders must simply wait:
     * 0.64 ms between tries, without end. The engine's own time-out names a rank that is stuck. */
    NOT_READY_TIMER = 12,
    NOT_READY_RETRIES = 7,
    ROUTE_TRIES = 3,
};

/* No query tells the inline limit, and some devices refuse to create a pair that asks for more. */
static void create(struct fab_queue_pair *pair, struct fab_rail *rail, int receives)
{
    for (uint32_t wanted = FAB_INLINE_MAX;;
         wanted = wanted > sizeof(struct fab_frame) ? wanted - INLINE_STEP : 0) {
        struct ibv_qp_init_attr shape = {
            .send_cq = rail->completions,
            .recv_cq = rail->completions,
            .srq = rail->receives,
            .cap = {.max_send_wr = pair->depth,
                    .max_recv_wr = receives,
                    .max_send_sge = rail->port->can_gather ? 2 : 1,
                    .max_recv_sge = receives > 0,
                    .max_inline_data = wanted},
            .qp_type = IBV_QPT_RC,
        };
        pair->handle = ibv_create_qp(rail->domain, &shape);
        pair->inline_max = fab_min(shape.cap.max_inline_data, FAB_INLINE_MAX);
        if (pair->handle || wanted == 0)
            return;
    }
}

fab_status fab_queue_pair_create(struct fab_queue_pair *pair, struct fab_rail *rail,
                                 const struct fab_allowance *allowance)
{
    const struct fab_port *port = rail->port;
    *pair = (struct fab_queue_pair){.depth = allowance->depth};
    /* A random start keeps stray packets of an earlier pair with this number from fitting in. */
    FAB_TRY(fab_random_fill(&pair->first_packet, sizeof pair->first_packet));
    pair->first_packet &= PACKET_NUMBER_MASK;

    create(pair, rail, allowance->receives);
    if (!pair->handle) {
        fab_error_set_pinning(port, "create a reliable queue pair", allowance->bytes);
        return FAB_ERR_SYSTEM;
    }
    pair->number = pair->handle->qp_num;

    struct ibv_qp_attr initial = {.qp_state = IBV_QPS_INIT,
                                  .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
                                  .pkey_index = port->pkey_index,
                                  .port_num = port->number};
    if ((errno =
             ibv_modify_qp(pair->handle, &initial,
                           IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS))) {
        fab_status status = fab_fail_errno("%s cannot set up a queue pair", port->name);
        fab_queue_pair_destroy(pair);
        return status;
    }
    if (ibv_query_ece(pair->handle, &pair->ece) != 0)
        pair->ece = (struct ibv_ece){0};
    return FAB_OK;
}

/* Each end sets the other's options, of which its device keeps those that it has too. */
static int agree_on_options(struct fab_queue_pair *pair, const struct fab_verbs_endpoint *remote)
{
    if (pair->ece.vendor_id == 0 || pair->ece.vendor_id != remote->ece_vendor)
        return 0;
    struct ibv_ece theirs = {.vendor_id = remote->ece_vendor, .options = remote->ece_options};
    int error = ibv_set_ece(pair->handle, &theirs);
    return error == EOPNOTSUPP ? 0 : error;
}

static int start_receiving(struct fab_queue_pair *pair, const struct fab_port *port,
                           const struct fab_verbs_endpoint *remote, int copy)
{
    /* A pair that replaces a failed one draws another label, and so may find a better route. */
    uint32_t label = fab_flow_label(pair->first_packet ^ remote->first_packet, copy);
    struct ibv_qp_attr receiving = {
        .qp_state = IBV_QPS_RTR,
        .path_mtu = (enum ibv_mtu)fab_min(port->address.mtu, remote->port.mtu),
        .dest_qp_num = remote->queue_pair,
        .rq_psn = remote->first_packet,
        .max_dest_rd_atomic = 1,
        .min_rnr_timer = NOT_READY_TIMER,
        .ah_attr = fab_port_route(port, &remote->port, label),
    };
    /* On RoCE this step looks up the next hop's MAC address, which can time out under load. */
    int error = ETIMEDOUT;
    for (int tries = 0; error == ETIMEDOUT && tries < ROUTE_TRIES; tries++)
        error = ibv_modify_qp(pair->handle, &receiving,
                              IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                                  IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    return error;
}

static int start_sending(struct fab_queue_pair *pair, const struct fab_port *port)
{
    struct ibv_qp_attr sending = {
        .qp_state = IBV_QPS_RTS,
        .sq_psn = pair->first_packet,
        .timeout = fab_port_ack_timeout(port),
        .retry_cnt = ACK_RETRIES,
        .rnr_retry = NOT_READY_RETRIES,
        .max_rd_atomic = 1,
    };
    return ibv_modify_qp(pair->handle, &sending,
                         IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                             IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
}

fab_status fab_queue_pair_connect(struct fab_queue_pair *pair, const struct fab_port *port,
                                  const struct fab_verbs_endpoint *remote, int copy)
{
    int error = fab_verbs_pair_merit(&port->address, &remote->port) > 0 ? 0 : ENETUNREACH;
    if (!error)
        error = agree_on_options(pair, remote);
    if (!error)
        error = start_receiving(pair, port, remote, copy);
    if (!error)
        error = start_sending(pair, port);
    if (!error)
        return FAB_OK;

    char text[INET6_ADDRSTRLEN];
    fab_address_format(&remote->port.gid.ip, text);
    errno = error;
    return fab_fail_errno("%s cannot connect to %s", port->name, text);
}

int fab_queue_pair_post_receive(struct fab_queue_pair *pair, const struct fab_pool *pool,
                                union fab_work work)
{
    struct ibv_sge place = fab_pool_place(pool, work.buffer);
    struct ibv_recv_wr request = {.wr_id = work.id, .sg_list = &place, .num_sge = 1}, *refused;
    return ibv_post_recv(pair->handle, &request, &refused);
}

bool fab_queue_pair_stop(struct fab_queue_pair *pair)
{
    struct ibv_qp_attr stopped = {.qp_state = IBV_QPS_ERR};
    return ibv_modify_qp(pair->handle, &stopped, IBV_QP_STATE) == 0;
}

void fab_queue_pair_destroy(struct fab_queue_pair *pair)
{
    if (pair->handle && ibv_destroy_qp(pair->handle) == 0)
        pair->handle = NULL;
}

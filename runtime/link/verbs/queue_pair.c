#include "runtime/link/verbs/queue_pair.h"

#include "base/random.h"
#include "base/status.h"

#include <errno.h>

enum {
    INLINE_WANTED = 256,
    PACKET_NUMBER_MASK = 0xffffff,
    ACK_TIMEOUT = 18, /* 4.096 us x 2^18, about 1 s for each try */
    ACK_RETRIES = 6,  /* Soft-RoCE takes 7 to mean for ever */
    /* A rank that computes leaves its receive queue to run dry, and its senders must simply wait:
     * 0.64 ms between tries, without end. The engine's own time-out names a rank that is stuck. */
    NOT_READY_TIMER = 12,
    NOT_READY_RETRIES = 7,
    ROUTE_TRIES = 3,
};

/* No query tells the inline limit, and some devices refuse to create a pair that asks for more. */
static struct ibv_qp *create(struct fab_rail *rail, uint32_t *inline_max)
{
    for (uint32_t wanted = INLINE_WANTED;;
         wanted = wanted > sizeof(struct fab_header) ? wanted - 16 : 0) {
        struct ibv_qp_init_attr shape = {
            .send_cq = rail->completions,
            .recv_cq = rail->completions,
            .srq = rail->receives,
            .cap = {.max_send_wr = FAB_SENDS_PER_QUEUE_PAIR,
                    .max_send_sge = 1,
                    .max_inline_data = wanted},
            .qp_type = IBV_QPT_RC,
            .sq_sig_all = 1,
        };
        struct ibv_qp *handle = ibv_create_qp(rail->domain, &shape);
        *inline_max = shape.cap.max_inline_data;
        if (handle || wanted == 0)
            return handle;
    }
}

fab_status fab_queue_pair_create(struct fab_queue_pair *pair, struct fab_rail *rail)
{
    /* A random start keeps stray packets of an earlier pair with this number from fitting in. */
    FAB_TRY(fab_random_fill(&pair->first_packet, sizeof pair->first_packet));
    pair->first_packet &= PACKET_NUMBER_MASK;

    pair->handle = create(rail, &pair->inline_max);
    if (!pair->handle)
        return fab_fail_errno("%s cannot create a reliable queue pair", rail->port->name);

    /* No remote access: only sends are accepted, into buffers that we chose. */
    struct ibv_qp_attr initial = {.qp_state = IBV_QPS_INIT,
                                  .pkey_index = rail->port->pkey_index,
                                  .port_num = rail->port->number};
    int error = ibv_modify_qp(pair->handle, &initial,
                              IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    if (!error)
        return FAB_OK;
    ibv_destroy_qp(pair->handle);
    errno = error;
    return fab_fail_errno("%s cannot set up a queue pair", rail->port->name);
}

fab_status fab_queue_pair_connect(struct fab_queue_pair *pair, const struct fab_port *port,
                                  const struct fab_verbs_endpoint *remote)
{
    struct ibv_qp_attr receiving = {
        .qp_state = IBV_QPS_RTR,
        .path_mtu = (enum ibv_mtu)fab_min(port->address.mtu, remote->port.mtu),
        .dest_qp_num = remote->queue_pair,
        .rq_psn = remote->first_packet,
        .max_dest_rd_atomic = 1,
        .min_rnr_timer = NOT_READY_TIMER,
        .ah_attr = fab_port_path(port, &remote->port, pair->first_packet ^ remote->first_packet),
    };
    /* On RoCE this step looks up the next hop's MAC address, which can time out under load. */
    int error = ETIMEDOUT;
    for (int tries = 0; error == ETIMEDOUT && tries < ROUTE_TRIES; tries++)
        error = ibv_modify_qp(pair->handle, &receiving,
                              IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                                  IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);

    struct ibv_qp_attr sending = {
        .qp_state = IBV_QPS_RTS,
        .sq_psn = pair->first_packet,
        .timeout = ACK_TIMEOUT,
        .retry_cnt = ACK_RETRIES,
        .rnr_retry = NOT_READY_RETRIES,
        .max_rd_atomic = 1,
    };
    if (!error)
        error = ibv_modify_qp(pair->handle, &sending,
                              IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                  IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
    if (!error)
        return FAB_OK;

    char text[INET6_ADDRSTRLEN];
    fab_address_format(&remote->port.gid.ip, text);
    errno = error;
    return fab_fail_errno("%s cannot connect to %s", port->name, text);
}

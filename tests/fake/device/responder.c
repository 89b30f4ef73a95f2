/* The responder's side of the RC protocol: it takes each message once, in order. */
#include "tests/fake/device/parts.h"

enum { PKEY_FULL_MEMBER = 0x8000 };

static struct fake_qp *find_pair(const struct fake_message *message)
{
    fab_list_each (node, &message->to->device->pairs) {
        struct fake_qp *qp = fab_container_of(node, struct fake_qp, in_device);
        if (qp->verbs.qp_num == message->flow->attributes.dest_qp_num)
            return qp;
    }
    return NULL;
}

static bool is_meant_for(const struct fake_qp *qp, const struct fake_message *message)
{
    if ((qp->state != IBV_QPS_RTR && qp->state != IBV_QPS_RTS) || qp->port != message->to)
        return false;
    uint16_t pkey = qp->port->pkeys[qp->attributes.pkey_index];
    return ((pkey ^ message->pkey) & ~PKEY_FULL_MEMBER) == 0 &&
           ((pkey | message->pkey) & PKEY_FULL_MEMBER) && fake_route(qp) == message->from &&
           qp->attributes.dest_qp_num == message->from_pair;
}

static uint32_t gid_type(const struct fake_flow *flow)
{
    return flow->from->gids[flow->attributes.ah_attr.grh.sgid_index].gid_type;
}

static const char *disagreement(const struct fake_flow *mine, const struct fake_flow *theirs)
{
    if (mine->attributes.path_mtu != theirs->attributes.path_mtu)
        return "the MTU";
    if (mine->attributes.rq_psn != theirs->attributes.sq_psn)
        return "the first packet's number";
    if (mine->attributes.max_dest_rd_atomic < theirs->attributes.max_rd_atomic)
        return "the depth of reads";
    if (gid_type(mine) != gid_type(theirs))
        return "the version of RoCE";
    return mine->ece != theirs->ece ? "ECE" : NULL;
}

static enum fake_answer place_write(struct fake_qp *qp, const struct fake_message *message,
                                    size_t from)
{
    struct fake_host *host = qp->port->device->host;
    const char *reason = "the pair does not allow it";
    char *memory = NULL;
    if (message->bytes == 0)
        return FAKE_ACK;
    if (qp->attributes.qp_access_flags & IBV_ACCESS_REMOTE_WRITE)
        memory = fake_memory_find(qp->verbs.pd, message->request.wr.rdma.rkey,
                                  message->request.wr.rdma.remote_addr, message->bytes,
                                  IBV_ACCESS_REMOTE_WRITE, &reason);
    if (!memory) {
        fake_violate(host->fabric, "a write to %s is refused: %s", host->name, reason);
        fake_qp_break(qp, IBV_EVENT_QP_ACCESS_ERR);
        return FAKE_BAD_ACCESS;
    }
    fake_memory_write(host, memory + from, message->payload + from, message->bytes - from);
    return FAKE_ACK;
}

static enum fake_answer place_send(struct fake_qp *qp, const struct fake_message *message)
{
    struct fake_host *host = qp->port->device->host;
    struct ibv_pd *pd = qp->verbs.srq ? qp->verbs.srq->pd : qp->verbs.pd;
    const char *reason = NULL;
    size_t done = 0;
    for (int i = 0; i < qp->landing->piece_count && done < message->bytes; i++) {
        const struct ibv_sge *piece = &qp->landing->pieces[i];
        size_t bytes = fab_min(piece->length, message->bytes - done);
        void *memory = fake_memory_find(pd, piece->lkey, piece->addr, piece->length,
                                        IBV_ACCESS_LOCAL_WRITE, &reason);
        if (!memory)
            break;
        fake_memory_write(host, memory, message->payload + done, bytes);
        done += bytes;
        reason = NULL;
    }
    if (done == message->bytes)
        return FAKE_ACK;
    fake_violate(host->fabric, "a receive on %s cannot be filled: %s", host->name,
                 reason ? reason : "it is too short");
    fake_receive_finish(qp,
                        (struct ibv_wc){.status = reason ? IBV_WC_LOC_PROT_ERR : IBV_WC_LOC_LEN_ERR,
                                        .opcode = IBV_WC_RECV});
    fake_qp_fail(qp);
    return FAKE_BAD_REQUEST;
}

static enum fake_answer execute(struct fake_qp *qp, const struct fake_message *message, bool torn)
{
    enum ibv_wr_opcode opcode = message->request.opcode;
    bool write = opcode < IBV_WR_SEND, consumes = opcode != IBV_WR_RDMA_WRITE;
    if (consumes && !fake_receive_claim(qp)) {
        qp->port->device->host->fabric->not_ready_naks++;
        return FAKE_NOT_READY;
    }
    if (torn) {
        if (write)
            place_write(qp, message, (message->packets - 1) * (128 << qp->attributes.path_mtu));
        return FAKE_SILENCE;
    }
    enum fake_answer answer = write ? place_write(qp, message, 0) : place_send(qp, message);
    if (answer != FAKE_ACK)
        return answer;

    if (qp->state == IBV_QPS_RTR && !qp->has_received)
        fake_raise(&qp->object, (struct ibv_async_event){{.qp = &qp->verbs}, IBV_EVENT_COMM_EST});
    qp->has_received = true;
    qp->expected_psn = (qp->expected_psn + message->packets) & FAKE_PSN_MASK;
    message->from->bytes += message->bytes;
    message->flow->bytes += message->bytes;
    bool immediate = consumes && opcode != IBV_WR_SEND;
    if (consumes)
        fake_receive_finish(
            qp, (struct ibv_wc){.opcode = write ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV,
                                .byte_len = message->bytes,
                                .imm_data = immediate ? message->request.imm_data : 0,
                                .wc_flags = immediate ? IBV_WC_WITH_IMM : 0});
    return FAKE_ACK;
}

enum fake_answer fake_respond(const struct fake_message *message, bool torn)
{
    struct fake_qp *qp = find_pair(message);
    if (qp && FAKE(cq, qp->verbs.recv_cq)->overrun)
        fake_qp_break(qp, IBV_EVENT_QP_FATAL);
    if (!qp || !is_meant_for(qp, message))
        return FAKE_SILENCE;
    const char *matter = qp->has_received ? NULL : disagreement(qp->flow, message->flow);
    if (matter) {
        fake_violate(FAKE_FABRIC(&qp->verbs), "the ends of a connection disagree on %s", matter);
        return FAKE_SILENCE;
    }
    uint32_t ahead = (message->psn - qp->expected_psn) & FAKE_PSN_MASK;
    if (ahead == 0)
        return execute(qp, message, torn);
    return ahead > FAKE_PSN_MASK / 2 ? FAKE_ACK : FAKE_SILENCE;
}

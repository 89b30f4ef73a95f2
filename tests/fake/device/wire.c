/* The requester's side of the RC protocol: it sends in order, and goes back to the first message
 * without an ACK when its timer runs out or the responder is not ready. */
#include "tests/fake/device/parts.h"

enum { ENDLESS = 7, TIMEOUT_UNIT = 4096 };

/* About what NCCL's and most others' timer of 12 stands for. */
#define NOT_READY_PAUSE (640 * FAB_MICROSECOND)

int64_t fake_draw_jitter(struct fake_fabric *fabric)
{
    return fabric->jitter ? (int64_t)(fab_hash(fabric->seed, fabric->draws++) % fabric->jitter) : 0;
}

static bool either_has(const struct fake_message *message, enum fake_fault fault)
{
    return message->from->fault == fault || message->to->fault == fault;
}

static bool fits_switches(const struct fake_message *message)
{
    size_t packet = fab_min(message->bytes, 128 << message->flow->attributes.path_mtu);
    return packet <= 128U << fab_min(message->from->switch_mtu, message->to->switch_mtu);
}

/* Takes the message. */
static enum fake_answer carry(struct fake_fabric *fabric, struct fake_message *message, bool again)
{
    enum fake_answer answer = FAKE_SILENCE;
    bool lost = !message->to || either_has(message, FAKE_DOWN) || either_has(message, FAKE_DROPS) ||
                message->to->fault == FAKE_DEAF || !fits_switches(message);
    if (!lost && either_has(message, FAKE_HOLDS)) {
        if (!again) {
            fab_list_append(&fabric->held_packets, &message->node);
            return FAKE_SILENCE;
        }
    } else if (!lost) {
        answer = fake_respond(message, false);
        if (either_has(message, FAKE_LOSES_ACKS) || message->from->fault == FAKE_DEAF)
            answer = FAKE_SILENCE;
    }
    free(message);
    return answer;
}

static void give_up(struct fake_qp *qp, enum ibv_wc_status status)
{
    fake_sends_flush(qp, status);
    fake_qp_fail(qp);
}

/* An answer to one message acknowledges all before it. */
static void acknowledge_sent(struct fake_qp *qp, int64_t now)
{
    fab_list_each_safe (node, &qp->sent) {
        fab_container_of(node, struct fake_send, node)->due =
            now + fake_draw_jitter(FAKE_FABRIC(&qp->verbs));
        fab_list_remove(node);
        fab_list_append(&qp->acknowledged, node);
    }
    qp->retries = 0;
    qp->retry_at = 0;
}

static void move_to_sent(struct fake_qp *qp, struct fake_send *send)
{
    send->left = true;
    fab_list_remove(&send->node);
    fab_list_append(&qp->sent, &send->node);
}

static void hear(struct fake_qp *qp, struct fake_send *send, enum fake_answer answer, int64_t now)
{
    if (answer == FAKE_SILENCE || answer == FAKE_ACK)
        move_to_sent(qp, send);
    if (answer == FAKE_SILENCE) {
        if (!qp->retry_at)
            qp->retry_at = now + ((int64_t)TIMEOUT_UNIT << qp->attributes.timeout);
        return;
    }
    acknowledge_sent(qp, now);
    if (answer == FAKE_ACK)
        qp->not_ready_retries = 0;
    else if (answer != FAKE_NOT_READY)
        give_up(qp, answer == FAKE_BAD_ACCESS ? IBV_WC_REM_ACCESS_ERR : IBV_WC_REM_INV_REQ_ERR);
    else if (qp->attributes.rnr_retry != ENDLESS &&
             qp->not_ready_retries++ == qp->attributes.rnr_retry)
        give_up(qp, IBV_WC_RNR_RETRY_EXC_ERR);
    else
        send->due = now + NOT_READY_PAUSE;
}

static void transmit(struct fake_fabric *fabric, struct fake_qp *qp, struct fake_send *send,
                     int64_t now)
{
    struct fake_message *message = fake_send_read(qp, send);
    if (!message) {
        give_up(qp, IBV_WC_LOC_PROT_ERR);
        return;
    }
    /* A cut comes in the middle of a message, and so may a pause. */
    bool first = !send->begun && message->to,
         sound = first && !message->from->fault && !message->to->fault;
    bool cut = sound && fake_traps_count(message->from);
    bool pause = sound && !cut && fabric->jitter && send->packets > 1;
    send->begun = true;
    if ((cut || pause) && send->packets > 1 && fits_switches(message))
        fake_respond(message, true);
    if (pause) {
        send->due = now + 1 + fake_draw_jitter(fabric);
        free(message);
        return;
    }

    enum fake_answer answer = carry(fabric, message, send->left);
    if (qp->port->fault == FAKE_GIVES_UP) {
        qp->port->fault = FAKE_SOUND;
        give_up(qp, IBV_WC_RETRY_EXC_ERR);
    } else if (qp->state == IBV_QPS_RTS) {
        hear(qp, send, answer, now);
    }
}

static void retry(struct fake_qp *qp)
{
    qp->retry_at = 0;
    if (qp->retries++ == qp->attributes.retry_cnt) {
        give_up(qp, IBV_WC_RETRY_EXC_ERR);
        return;
    }
    struct fab_list *first_unsent = qp->unsent.next;
    fab_list_each_safe (node, &qp->sent) {
        fab_list_remove(node);
        fab_list_append(first_unsent, node);
    }
}

static int64_t first_due(const struct fab_list *sends)
{
    return fab_list_empty(sends) ? FAB_FOREVER : FAKE_FIRST_SEND(sends)->due;
}

static int64_t advance(struct fake_fabric *fabric, struct fake_qp *qp, int64_t now)
{
    if (FAKE(cq, qp->verbs.send_cq)->overrun)
        fake_qp_break(qp, IBV_EVENT_QP_FATAL);
    if (qp->retry_at && qp->retry_at <= now)
        retry(qp);
    while (first_due(&qp->unsent) <= now)
        transmit(fabric, qp, FAKE_FIRST_SEND(&qp->unsent), now);
    while (first_due(&qp->acknowledged) <= now)
        fake_send_finish(qp, FAKE_FIRST_SEND(&qp->acknowledged), IBV_WC_SUCCESS);
    return (int64_t)fab_min(fab_min(first_due(&qp->unsent), first_due(&qp->acknowledged)),
                            qp->retry_at ? qp->retry_at : FAB_FOREVER);
}

int64_t fake_wire_advance(struct fake_fabric *fabric)
{
    int64_t now = fab_clock_now(), next = FAB_FOREVER;
    fab_list_each_safe (node, &fabric->busy_pairs) {
        int64_t due = advance(fabric, fab_container_of(node, struct fake_qp, in_busy), now);
        if (due == FAB_FOREVER)
            fab_list_remove(node);
        next = (int64_t)fab_min(next, due);
    }
    if (next < fabric->wakes_at)
        pthread_cond_signal(&fabric->changed);
    return next;
}

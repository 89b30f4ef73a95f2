#include "tests/fake/checks/rig.h"

#include <fcntl.h>
#include <sys/mman.h>

struct rig rig;

static void plan(struct end *end, const struct end *far)
{
    bool ethernet = end->port->facts.link_layer == ROCE;
    end->completions = 4 * RIG_DEPTH;
    end->access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
    end->receives = RIG_DEPTH;
    end->shape =
        (struct ibv_qp_init_attr){.cap = {RIG_DEPTH, RIG_DEPTH, 1, 1, 64}, .qp_type = IBV_QPT_RC};
    end->attributes = (struct ibv_qp_attr){
        .path_mtu = IBV_MTU_4096,
        .rq_psn = 0xffffff,
        .sq_psn = 0xffffff,
        .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
        .ah_attr = {.grh = {.dgid = far->port->gids[ethernet ? 3 : 0].gid,
                            .sgid_index = ethernet ? 3 : 0,
                            .hop_limit = 255},
                    .dlid = far->port->facts.lid,
                    .is_global = ethernet,
                    .port_num = 1},
        .max_rd_atomic = 1,
        .max_dest_rd_atomic = 1,
        .port_num = 1,
        .timeout = 6,
        .retry_cnt = 2,
        .rnr_retry = 7,
    };
    end->masks[IBV_QPS_INIT] = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
    end->masks[IBV_QPS_RTR] = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                              IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    end->masks[IBV_QPS_RTS] = IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC |
                              IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT;
    end->port->device->host->fork_status = IBV_FORK_UNNEEDED;
    end->memory = mmap(NULL, RIG_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(end->memory != MAP_FAILED);
}

void rig_plan(int link_layer)
{
    rig = (struct rig){.fabric = fake_fabric_create(2)};
    rig.a.port = fake_add_device(&rig.fabric->hosts[0], link_layer, 0);
    rig.b.port = fake_add_device(&rig.fabric->hosts[1], link_layer, 0);
    plan(&rig.a, &rig.b);
    plan(&rig.b, &rig.a);
    memset(rig.a.memory, 'a', RIG_BYTES);
    fake_enter(&rig.fabric->hosts[0]);
}

static void open_end(struct end *end)
{
    end->context = ibv_open_device(&end->port->device->verbs);
    REQUIRE(end->context && fcntl(end->context->async_fd, F_SETFL, O_NONBLOCK) == 0);
    end->channel = ibv_create_comp_channel(end->context);
    end->pd = ibv_alloc_pd(end->context);
    end->mr = ibv_reg_mr(end->pd, end->memory, RIG_BYTES, end->access);
    end->cq = ibv_create_cq(end->context, end->completions, NULL, end->channel, 0);
    if (end->shares_receives)
        end->srq = ibv_create_srq(end->pd, &(struct ibv_srq_init_attr){.attr = {RIG_DEPTH, 1, 0}});
    if (!end->mr || !end->cq)
        return;
    end->shape.send_cq = end->shape.recv_cq = end->cq;
    end->shape.srq = end->srq;
    end->qp = ibv_create_qp(end->pd, &end->shape);
    end->piece = (struct ibv_sge){(uintptr_t)end->memory, RIG_BYTES, end->mr->lkey};
    end->request = (struct ibv_send_wr){.sg_list = &end->piece,
                                        .num_sge = 1,
                                        .opcode = IBV_WR_SEND,
                                        .send_flags = IBV_SEND_SIGNALED};
}

void rig_open(void)
{
    if (rig.a.context)
        return;
    open_end(&rig.a);
    open_end(&rig.b);
    rig.a.request.wr.rdma.remote_addr = (uintptr_t)rig.b.memory;
    rig.a.request.wr.rdma.rkey = rig.b.mr ? rig.b.mr->rkey : 0;
}

int rig_receive(struct end *end)
{
    struct ibv_recv_wr request = {.sg_list = &end->piece, .num_sge = 1}, *bad;
    return end->srq ? ibv_post_srq_recv(end->srq, &request, &bad)
                    : ibv_post_recv(end->qp, &request, &bad);
}

static int connect_end(struct end *end, const struct end *far)
{
    int error = 0;
    end->attributes.dest_qp_num = far->qp->qp_num;
    for (int state = IBV_QPS_INIT; !error && state <= IBV_QPS_RTS; state++) {
        end->attributes.qp_state = state;
        error = end->masks[state] ? ibv_modify_qp(end->qp, &end->attributes, end->masks[state]) : 0;
        for (; end->receives > 0 && !error; end->receives--)
            error = rig_receive(end);
    }
    return error;
}

int rig_connect(void)
{
    rig_open();
    if (rig.a.qp->state != IBV_QPS_RESET)
        return 0;
    int error = connect_end(&rig.a, &rig.b);
    return error ? error : connect_end(&rig.b, &rig.a);
}

int rig_post(void)
{
    struct ibv_send_wr *bad;
    REQUIRE(rig_connect() == 0);
    return ibv_post_send(rig.a.qp, &rig.a.request, &bad);
}

struct ibv_wc rig_completion(struct end *end)
{
    struct ibv_wc completion;
    AWAIT(ibv_poll_cq(end->cq, 1, &completion) == 1);
    return completion;
}

enum ibv_wc_status rig_send(void)
{
    REQUIRE(rig_post() == 0);
    return rig_completion(&rig.a).status;
}

int rig_stop(struct end *end)
{
    return ibv_modify_qp(end->qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE);
}

struct ibv_async_event rig_event(struct end *end)
{
    struct ibv_async_event event;
    AWAIT(ibv_get_async_event(end->context, &event) == 0);
    return event;
}

void rig_close(struct end *end)
{
    REQUIRE(ibv_destroy_qp(end->qp) == 0 && ibv_destroy_cq(end->cq) == 0);
    REQUIRE(ibv_destroy_comp_channel(end->channel) == 0 && ibv_dereg_mr(end->mr) == 0);
    REQUIRE(ibv_dealloc_pd(end->pd) == 0 && ibv_close_device(end->context) == 0);
}

void rig_judge(const char *file, int line, const char *words)
{
    {
        FAKE_LOCK(rig.fabric);
        if (words)
            require_words(file, line, rig.fabric->violation, words);
        else if (*rig.fabric->violation)
            scenario_fail(file, line, "violation: %s", rig.fabric->violation);
    }
    fake_enter(NULL);
    fake_fabric_free(rig.fabric);
    munmap(rig.a.memory, RIG_BYTES);
    munmap(rig.b.memory, RIG_BYTES);
}

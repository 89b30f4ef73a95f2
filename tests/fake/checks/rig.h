/* Two queue pairs on raw verbs, to show that each check of the fake can fail. A test changes what a
 * correct program would pass, and then looks at what happens. */
#ifndef FAB_TESTS_FAKE_CHECKS_RIG_H
#define FAB_TESTS_FAKE_CHECKS_RIG_H

#include "tests/fake/scenario.h"

enum { RIG_DEPTH = 4, RIG_BYTES = 8192 };

struct end {
    struct fake_port *port;
    bool shares_receives;
    int completions, access, receives; /* to ask for, and to post before RTR */
    struct ibv_qp_init_attr shape;
    struct ibv_qp_attr attributes;
    int masks[IBV_QPS_RTS + 1];

    struct ibv_context *context;
    struct ibv_comp_channel *channel;
    struct ibv_pd *pd;
    struct ibv_mr *mr;
    struct ibv_cq *cq;
    struct ibv_srq *srq;
    struct ibv_qp *qp;
    char *memory;
    struct ibv_sge piece;       /* all of `memory` */
    struct ibv_send_wr request; /* a signalled send of `piece` */
};

/* There is one, and each rig_plan() starts it afresh. */
extern struct rig {
    struct fake_fabric *fabric;
    struct end a, b;
} rig;

/* In this order; each does the steps before it that have not been done, but for rig_plan(). */
void rig_plan(int link_layer);
void rig_open(void);
int rig_connect(void); /* gives the first error */
int rig_post(void);    /* from a to b */
enum ibv_wc_status rig_send(void);

int rig_receive(struct end *end);
int rig_stop(struct end *end);
struct ibv_wc rig_completion(struct end *end);
struct ibv_async_event rig_event(struct end *end); /* not yet acknowledged */
void rig_close(struct end *end);

/* Runs the statements on a new rig, which must end with a violation that has these words. With
 * none, there must be no violation. */
#define TRY(link_layer, words, ...)                                                                \
    do {                                                                                           \
        rig_plan(link_layer);                                                                      \
        __VA_ARGS__;                                                                               \
        rig_judge(__FILE__, __LINE__, words);                                                      \
    } while (0)

void rig_judge(const char *file, int line, const char *words);

#endif

/* The imagined job that plan and predict share: its options, its hosts and its one call. */
#ifndef FAB_TOOLS_TOPO_JOB_H
#define FAB_TOOLS_TOPO_JOB_H

#include "coll/predict/predict.h"
#include "tools/common/command.h"
#include "tools/topo/roll.h"

#include <jansson.h>

/* As typed, or NULL. The last group is predict's alone. */
extern struct topo_job_options {
    const char *algo, *size, *root, *reproducible, *tcp;
    const char *ranks, *ranks_per_host, *hosts, *hostfile, *shuffle, *ignore_topology;
    const char *topology, *rails, *hosts_per_leaf, *spines, *fail_link;
    const char *link, *spine_link, *oversubscription, *latency, *routing, *seed, *slow_rank;
} topo_job_options;

/* clang-format off */
#define TOPO_JOB_OPTION(name, field, value_name, help) \
    {name, value_name, help, &topo_job_options.field}

#define TOPO_JOB_OPTIONS \
    TOPO_JOB_OPTION("algo", algo, "NAME", "as FABCOLL_ALGO (auto)"), \
    TOPO_JOB_OPTION("size", size, "BYTES", "of the vector, or of one rank's block (64M)"), \
    TOPO_JOB_OPTION("root", root, "RANK", "of a rooted collective (0)"), \
    TOPO_JOB_OPTION("reproducible", reproducible, NULL, "as FABCOLL_REPRODUCIBLE"), \
    TOPO_JOB_OPTION("tcp", tcp, NULL, "choose algorithms as for TCP, not verbs"), \
    TOPO_JOB_OPTION("ranks", ranks, "N", "in the job (all that the hosts hold)"), \
    TOPO_JOB_OPTION("ranks-per-host", ranks_per_host, "N", "(the slots, or one for each rail)"), \
    TOPO_JOB_OPTION("hosts", hosts, "LIST", "as fabrun --host (the fabric's, by name)"), \
    TOPO_JOB_OPTION("hostfile", hostfile, "FILE", "as fabrun --hostfile"), \
    TOPO_JOB_OPTION("shuffle", shuffle, "SEED", "list the hosts in a random order"), \
    TOPO_JOB_OPTION("ignore-topology", ignore_topology, NULL, "plan as a job given no fabric file"), \
    TOPO_JOB_OPTION("topology", topology, "FILES", "as fabrun --topology, in place of FILE"), \
    TOPO_JOB_OPTION("rails", rails, "N", "without a file: ports on a host (1)"), \
    TOPO_JOB_OPTION("hosts-per-leaf", hosts_per_leaf, "N", "without a file (all of them)"), \
    TOPO_JOB_OPTION("spines", spines, "N", "without a file (one for each host of a leaf)"), \
    TOPO_JOB_OPTION("fail-link", fail_link, "A/B,...", "take down a link between A and B")
/* clang-format on */

struct topo_job {
    struct fab_fabric *fabric;
    struct topo_roll roll;
    struct fab_seat *seats;  /* by place in the roll, even if the job ignores them */
    int *place_of, *port_of; /* by rank */
    struct fab_layout layout;
    struct fab_problem problem;
    const struct fab_algorithm *preferred;
    struct fab_site site;
};

/* The operands are a collective, which is allreduce if there is none, and a fabric file. */
void topo_job_init(struct topo_job *job, const struct tool_arguments *arguments);
void topo_job_destroy(struct topo_job *job);

static inline const struct fab_fabric_port *topo_job_port(const struct topo_job *job, int rank)
{
    return &job->fabric->ports[job->port_of[rank]];
}

/* A line for people, which the caller frees, and the same facts as a new object. */
char *topo_job_title(const struct topo_job *job);
json_t *topo_job_json(const struct topo_job *job);

/* Adds to `object` the algorithm and where its bytes go. */
void topo_job_add_totals(json_t *object, const struct fab_traffic *traffic,
                         const struct fab_prediction *prediction);

/* A whole number, while it fits in one. */
json_t *topo_json_bytes(double bytes);

#endif

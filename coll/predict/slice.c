/* Takes one slice through every rank's plan, each rank with a clock of its own. A rank goes on
 * until it needs a message or a signal that nobody has yet given, and then the next has its turn.
 */
#include "coll/predict/predict.h"

#include "base/status.h"

#include <math.h>
#include <stdlib.h>

/* The messages of one pair form a circle, which is known by its newest. Index 0 is none. */
struct message {
    double arrival;
    int next;
};

struct runner {
    const struct fab_plan *plan;
    int step, sent, received; /* the last two are repeats of the step */
    double now, sent_until, received_until;
    double *finished; /* by step */
};

struct run {
    const struct fab_traffic *traffic;
    const struct fab_site *site;
    int ranks;
    struct runner *runners;
    int *newest; /* by receiver and sender */
    struct message *messages;
    int used, spare;
    bool moved;
};

static void post(struct run *run, int sender, int receiver, double arrival)
{
    int index = run->spare ? run->spare : ++run->used;
    int *newest = &run->newest[(size_t)receiver * run->ranks + sender];
    run->spare = run->messages[index].next;
    run->messages[index] = (struct message){arrival, *newest ? run->messages[*newest].next : index};
    if (*newest)
        run->messages[*newest].next = index;
    *newest = index;
}

static bool collect(struct run *run, int sender, int receiver, double *arrival)
{
    int *newest = &run->newest[(size_t)receiver * run->ranks + sender];
    if (!*newest)
        return false;
    int oldest = run->messages[*newest].next;
    *arrival = run->messages[oldest].arrival;
    run->messages[*newest].next = run->messages[oldest].next;
    if (oldest == *newest)
        *newest = 0;
    run->messages[oldest].next = run->spare;
    run->spare = oldest;
    return true;
}

struct transfer {
    int peer;
    double seconds, latency;
};

static struct transfer transfer_of(const struct run *run, int rank, const struct fab_move *move,
                                   int repeat)
{
    const struct fab_site *site = run->site;
    int peer = fab_plan_peer(run->runners[rank].plan, move, repeat);
    const struct fab_fabric_port *near = &site->fabric->ports[site->port_of[rank]];
    const struct fab_fabric_port *far = &site->fabric->ports[site->port_of[peer]];
    bool crosses = near->host != far->host;
    double rate = crosses ? fmin(near->rate, far->rate) : INFINITY;
    if (rank == site->slow_rank || peer == site->slow_rank)
        rate = fmin(rate, site->slow_rate);
    uint64_t bytes =
        fab_traffic_message_bytes(run->traffic, run->traffic->kinds, rank, move, repeat);
    return (struct transfer){peer, fab_wire_seconds((double)bytes, rate),
                             crosses ? site->latency : 0};
}

static bool exchange(struct run *run, int rank, const struct fab_step *step)
{
    struct runner *runner = &run->runners[rank];
    while (runner->received < step->repeats) {
        int limit =
            step->serial || run->traffic->slicing.in_turns ? runner->received + 1 : step->repeats;
        for (; step->send.blocks.count > 0 && runner->sent < limit; runner->sent++) {
            struct transfer out = transfer_of(run, rank, &step->send, runner->sent);
            runner->sent_until = fmax(runner->sent_until, runner->now) + out.seconds;
            post(run, rank, out.peer, runner->sent_until + out.latency);
            run->moved = true;
        }
        for (; step->receive.blocks.count > 0 && runner->received < limit; runner->received++) {
            struct transfer in = transfer_of(run, rank, &step->receive, runner->received);
            double arrival;
            if (!collect(run, in.peer, rank, &arrival))
                return false;
            runner->received_until =
                fmax(arrival, fmax(runner->received_until, runner->now) + in.seconds);
        }
        runner->received = limit;
        runner->now = fmax(runner->now, fmax(runner->sent_until, runner->received_until));
    }
    return true;
}

static bool await(struct run *run, int rank, const struct fab_step *step)
{
    struct runner *runner = &run->runners[rank];
    const int *rows = fab_layout_local_ranks(run->traffic->problem.layout, rank);
    for (; runner->received < step->repeats; runner->received++) {
        const struct runner *other =
            &run->runners[rows[fab_walk_at(step->move.peer, runner->received)]];
        if (other == runner)
            continue;
        int at = 0;
        while (at < other->step && (other->plan->steps[at].kind != FAB_SIGNAL ||
                                    other->plan->steps[at].phase < step->phase))
            at++;
        if (at == other->step)
            return false;
        runner->now = fmax(runner->now, other->finished[at]);
    }
    return true;
}

/* Returns whether the rank has finished. */
static bool advance(struct run *run, int rank)
{
    struct runner *runner = &run->runners[rank];
    for (; runner->step < runner->plan->step_count; runner->step++) {
        const struct fab_step *step = &runner->plan->steps[runner->step];
        if ((step->kind == FAB_EXCHANGE && !exchange(run, rank, step)) ||
            (step->kind == FAB_AWAIT && !await(run, rank, step)))
            return false;
        runner->finished[runner->step] = runner->now;
        runner->sent = runner->received = 0;
        run->moved = true;
    }
    return true;
}

static fab_status run_all(struct run *run, double *times, double *seconds)
{
    for (int rank = 0; rank < run->ranks; rank++) {
        const struct fab_plan *plan = &run->traffic->plans[0][rank];
        run->runners[rank] = (struct runner){plan, .finished = times};
        times += plan->step_count;
    }
    for (bool finished = false; !finished;) {
        finished = true;
        run->moved = false;
        for (int place = 0; place < run->ranks; place++)
            finished &= advance(run, run->traffic->problem.layout->order[place]);
        if (!finished && !run->moved)
            return fab_fail(FAB_ERR_ARGUMENT, "the plans of %s wait for each other",
                            run->traffic->choice.algorithm->name);
    }
    *seconds = 0;
    for (int rank = 0; rank < run->ranks; rank++)
        *seconds = fmax(*seconds, run->runners[rank].now);
    return FAB_OK;
}

fab_status fab_predict_slice(const struct fab_traffic *traffic, const struct fab_site *site,
                             double *seconds)
{
    int ranks = traffic->problem.layout->size;
    /* The two large tables take memory only where they are touched. */
    struct run run = {
        .traffic = traffic,
        .site = site,
        .ranks = ranks,
        .runners = calloc(ranks, sizeof *run.runners),
        .newest = calloc((size_t)ranks * ranks, sizeof *run.newest),
        .messages = calloc(traffic->messages + 1, sizeof *run.messages),
    };
    double *times = calloc(traffic->steps + 1, sizeof *times);
    fab_status status = run.runners && run.newest && run.messages && times
                            ? run_all(&run, times, seconds)
                            : fab_fail_memory("the prediction");
    free(run.runners);
    free(run.newest);
    free(run.messages);
    free(times);
    return status;
}

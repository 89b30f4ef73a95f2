/* The engine: it runs requests over the net, on whichever thread is waiting for one.
 * Everything in this folder needs the net's lock, unless it says otherwise. */
#ifndef FAB_RUNTIME_ENGINE_ENGINE_H
#define FAB_RUNTIME_ENGINE_ENGINE_H

#include "coll/tuning.h"
#include "runtime/engine/health/state.h"
#include "runtime/engine/recorder.h"
#include "runtime/engine/scratch.h"
#include "runtime/offload/offload.h"
#include "runtime/os/commons.h"
#include "runtime/os/perch.h"

struct fab_engine {
    struct fab_net net;
    struct fab_settings settings;
    const struct fab_algorithm *algorithm; /* NULL for auto */
    struct fab_tuning tuning;
    struct fab_offload *offload; /* NULL without aggregators */
    int streaming_lanes;         /* those that wait for an aggregator, in calls of many slices */

    struct fab_list comms;
    struct fab_list active;    /* requests that have started and not finished, oldest first */
    struct fab_list held;      /* requests that the user holds */
    struct fab_list unclaimed; /* messages for communicators that this rank has yet to make */
    struct fab_spare_scratch spare_scratch;
    const void **operands; /* room for the widest fold */
    void **copies;         /* and for all the places of its result */
    struct fab_commons commons;

    struct fab_recorder recorder;
    struct fab_perch perch;
    unsigned passes, routines;
    int64_t inspected_at, next_inspection;

    pthread_t progress_thread;
    pthread_cond_t work_arrived;
    bool progress_thread_runs;
    int waiting_threads; /* of the application */

    struct fab_health health;
};

#endif

#include "runtime/engine/health/farewell.h"

/* Requests that the program has left running still move while it finalizes. */
static bool has_work_left(const fab_comm *comm)
{
    fab_list_each (node, &comm->engine->active) {
        const fab_request *request = fab_container_of(node, fab_request, node);
        if (request->comm == comm && !(request->signature && request->signature->finalizing))
            return true;
    }
    return false;
}

void fab_farewell_offer(struct fab_engine *engine, uint64_t id, uint64_t call, int rank)
{
    if (!engine->health.finalizing)
        return;
    const fab_comm *comm = fab_comm_find(engine, id);
    if (!comm || (!has_work_left(comm) && (call == 0 || call > comm->calls)))
        fab_notice_tell(engine, rank, FAB_NOTICE(FAREWELL, id, &call));
}

void fab_farewell_hear(struct fab_engine *engine, const struct fab_notice *notice)
{
    if (!FAB_NOTICE_HOLDS(notice, uint64_t))
        return;
    fab_comm *comm = fab_comm_find(engine, notice->subject);
    uint64_t call = *(const uint64_t *)notice->body;
    /* A rescue from an aggregator waits long, for ranks that may have finished the call. */
    if (comm && (call == 0 || !comm->offload))
        comm->farewell = (struct fab_farewell){notice->from, call, fab_clock_now()};
}

bool fab_farewell_was_said(const fab_request *request, int rank, int64_t since)
{
    const struct fab_farewell *farewell = &request->comm->farewell;
    return farewell->rank == rank && farewell->call == request->call && farewell->said_at >= since;
}

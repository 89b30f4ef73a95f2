#include "tools/info/waits.h"

#include "tools/common/command.h"

#include <stdlib.h>
#include <string.h>

/* A healthy job has shorter waits all the time. */
#define WAIT_SECONDS_LEAST 0.25

static bool is_in(const json_t *rank, const char *state)
{
    return strcmp(tool_json_string(rank, "state"), state) == 0;
}

static bool is_held_up(const json_t *rank, double seconds)
{
    return is_in(rank, "waiting") && tool_json_number(rank, "seconds") >= seconds;
}

/* A rank names only the peers that it needs next. Others may be late too: those that have yet to
 * start the call. `awaited` has the earliest call that anyone waits in, by communicator. */
static bool is_behind(const json_t *rank, json_t *awaited)
{
    const char *comm;
    const json_t *number, *latest = json_object_get(rank, "latest");
    json_object_foreach (awaited, comm, number) {
        bool known = json_object_get(latest, comm) ||
                     (strcmp(comm, "world") == 0 && json_is_null(json_object_get(rank, "call")));
        if (known && tool_json_number(latest, comm) < json_number_value(number))
            return true;
    }
    return false;
}

static void note_wait(const json_t *rank, json_t *awaited, bool *named, size_t size)
{
    const json_t *call = json_object_get(rank, "call"), *blocker;
    const char *comm = tool_json_string(call, "comm");
    json_t *number = json_object_get(call, "number");
    size_t index;
    if (json_is_integer(number) && (!json_object_get(awaited, comm) ||
                                    json_number_value(number) < tool_json_number(awaited, comm)))
        json_object_set(awaited, comm, number);
    json_array_foreach (json_object_get(rank, "waits_for"), index, blocker)
        if ((size_t)json_integer_value(blocker) < size)
            named[json_integer_value(blocker)] = true;
}

static size_t first_awaited(const json_t *ranks, size_t rank)
{
    const json_t *first =
        json_array_get(json_object_get(json_array_get(ranks, rank), "waits_for"), 0);
    return first ? (size_t)json_integer_value(first) : SIZE_MAX;
}

/* Ranks were not all seen at one moment, so only long waits prove a circle. */
static json_t *find_circle(const json_t *ranks, double seconds)
{
    size_t size = json_array_size(ranks), *walk_of = tool_allocate(size, sizeof *walk_of);
    json_t *circle = json_array();
    for (size_t walk = 1; walk <= size && json_array_size(circle) == 0; walk++) {
        size_t rank = walk - 1;
        for (; rank < size && !walk_of[rank] && is_held_up(json_array_get(ranks, rank), seconds);
             rank = first_awaited(ranks, rank))
            walk_of[rank] = walk;
        for (; rank < size && walk_of[rank] == walk; rank = first_awaited(ranks, rank)) {
            walk_of[rank] = SIZE_MAX;
            tool_json_append(circle, json_integer((json_int_t)rank));
        }
    }
    free(walk_of);
    return circle;
}

void info_waits_explain(json_t *job, double blur)
{
    const json_t *ranks = json_object_get(job, "ranks"), *rank;
    size_t index, size = json_array_size(ranks);
    json_int_t waiting = 0, starting = 0;
    bool *named = tool_allocate(size, sizeof *named);
    json_t *awaited = json_object(), *culprits = json_array();
    json_array_foreach (ranks, index, rank) {
        starting += is_in(rank, "starting");
        waiting += is_held_up(rank, WAIT_SECONDS_LEAST);
        if (is_held_up(rank, WAIT_SECONDS_LEAST))
            note_wait(rank, awaited, named, size);
    }
    json_array_foreach (ranks, index, rank) {
        bool absent = is_in(rank, "missing") || is_in(rank, "stopped");
        if (!is_in(rank, "waiting") &&
            (named[index] || is_behind(rank, awaited) || (starting > 0 && absent)))
            tool_json_append(culprits, json_integer((json_int_t)index));
    }
    json_t *circle = json_array_size(culprits) == 0 ? find_circle(ranks, 2 + blur) : json_array();
    tool_json_merge(job, json_pack("{s:I, s:o, s:o}", "waiting", waiting + starting, "culprits",
                                   culprits, "deadlock", circle));
    json_decref(awaited);
    free(named);
}

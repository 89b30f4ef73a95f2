/* The public functions on communicators. */
#include "runtime/api/submit.h"

#include <stdlib.h>

struct applicant {
    int32_t color, key, rank;
};

int fab_comm_rank(const fab_comm *comm)
{
    return comm ? comm->rank : -1;
}

int fab_comm_size(const fab_comm *comm)
{
    return comm ? comm->size : -1;
}

int fab_comm_host_count(const fab_comm *comm)
{
    return comm ? comm->layout.hosts : -1;
}

int fab_comm_host(const fab_comm *comm, int rank)
{
    return comm && rank >= 0 && rank < comm->size ? comm->layout.host_of[rank] : -1;
}

/* These two lock, because another thread may be finishing a request on `comm`. */
const char *fab_comm_last_algorithm(const fab_comm *comm)
{
    if (!comm)
        return "";
    fab_lock(&comm->engine->net.lock);
    const char *name = comm->last_algorithm;
    fab_unlock(&comm->engine->net.lock);
    return name;
}

unsigned fab_comm_last_transports(const fab_comm *comm)
{
    if (!comm)
        return 0;
    fab_lock(&comm->engine->net.lock);
    unsigned transports = comm->last_transports;
    fab_unlock(&comm->engine->net.lock);
    return transports;
}

static fab_status check_parent(const fab_comm *comm, fab_comm **child)
{
    if (!comm || !child)
        return fab_fail(FAB_ERR_ARGUMENT, "the %s is null",
                        comm ? "pointer for the new communicator" : "communicator");
    *child = NULL;
    return FAB_OK;
}

/* The child's members are `size` ranks of the parent: those of `chosen`, or all if it is NULL. */
static fab_status create_child(fab_comm *parent, uint64_t id, const struct applicant *chosen,
                               int size, fab_comm **child)
{
    int *members = malloc(size * sizeof *members), own_rank = 0;
    if (!members)
        return fab_fail_memory("a communicator");
    for (int rank = 0; rank < size; rank++) {
        int in_parent = chosen ? chosen[rank].rank : rank;
        members[rank] = parent->members[in_parent];
        if (in_parent == parent->rank)
            own_rank = rank;
    }

    fab_lock(&parent->engine->net.lock);
    fab_status status = fab_comm_create(parent->engine, id, members, size, own_rank, child);
    fab_unlock(&parent->engine->net.lock);
    return status;
}

static uint64_t next_child_id(fab_comm *parent, int color)
{
    return fab_hash(fab_hash(parent->id, ++parent->children), (uint64_t)color);
}

fab_status fab_comm_dup(fab_comm *comm, fab_comm **copy)
{
    FAB_TRY(fab_refused_by(__func__, check_parent(comm, copy)));
    return create_child(comm, next_child_id(comm, 0), NULL, comm->size, copy);
}

static int by_key(const void *a, const void *b)
{
    const struct applicant *left = a, *right = b;
    return left->key != right->key ? (left->key > right->key) - (left->key < right->key)
                                   : left->rank - right->rank;
}

static fab_status split(fab_comm *comm, struct applicant self, struct applicant *all,
                        fab_comm **part)
{
    uint64_t id = next_child_id(comm, self.color);
    FAB_TRY(fab_allgather(comm, &self, all, sizeof self / sizeof(int32_t), FAB_I32, NULL));

    int size = 0;
    for (int rank = 0; rank < comm->size; rank++)
        if (all[rank].color == self.color)
            all[size++] = all[rank];
    if (self.color == FAB_NO_COLOR || size == 0)
        return FAB_OK;
    qsort(all, size, sizeof *all, by_key);
    return create_child(comm, id, all, size, part);
}

fab_status fab_comm_split(fab_comm *comm, int color, int key, fab_comm **part)
{
    FAB_TRY(fab_refused_by(__func__, check_parent(comm, part)));
    if (color < FAB_NO_COLOR)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "fab_comm_split: the color is %d, but must be FAB_NO_COLOR or not negative",
                        color);
    struct applicant *all = calloc(comm->size, sizeof *all);
    if (!all)
        return fab_fail_memory("the ranks' colors");
    fab_status status = split(comm, (struct applicant){color, key, comm->rank}, all, part);
    free(all);
    return status;
}

static fab_status check_subset(const fab_comm *comm, const int *ranks, int count, bool *listed)
{
    for (int i = 0; i < count; i++) {
        if (ranks[i] < 0 || ranks[i] >= comm->size)
            return fab_fail(FAB_ERR_ARGUMENT, "the list has %d, but the ranks are 0 to %d",
                            ranks[i], comm->size - 1);
        if (listed[ranks[i]])
            return fab_fail(FAB_ERR_ARGUMENT, "the list has rank %d twice", ranks[i]);
        listed[ranks[i]] = true;
    }
    return listed[comm->rank]
               ? FAB_OK
               : fab_fail(FAB_ERR_ARGUMENT, "the list lacks the caller, rank %d", comm->rank);
}

/* Only a subset's own ranks know of it, so each kind of subset is counted by itself. */
static fab_status next_subset_id(fab_comm *parent, uint64_t kind, uint64_t *id)
{
    size_t index = 0;
    while (index < parent->subset_kinds && parent->subsets[index].kind != kind)
        index++;
    if (index == parent->subset_kinds) {
        struct fab_subset_tally *longer = realloc(parent->subsets, (index + 1) * sizeof *longer);
        if (!longer)
            return fab_fail_memory("a communicator");
        parent->subsets = longer;
        parent->subsets[parent->subset_kinds++] = (struct fab_subset_tally){kind, 0};
    }
    *id = fab_hash(kind, ++parent->subsets[index].made);
    return FAB_OK;
}

static fab_status subset(fab_comm *comm, const int *ranks, int count, uint64_t label,
                         struct applicant *chosen, fab_comm **part)
{
    uint64_t id, kind = fab_hash(fab_hash(comm->id, 0), label);
    for (int i = 0; i < count; i++) {
        chosen[i].rank = ranks[i];
        kind = fab_hash(kind, ranks[i]);
    }
    fab_lock(&comm->engine->net.lock);
    fab_status status = next_subset_id(comm, kind, &id);
    fab_unlock(&comm->engine->net.lock);
    return status == FAB_OK ? create_child(comm, id, chosen, count, part) : status;
}

fab_status fab_comm_subset(fab_comm *comm, const int *ranks, int count, uint64_t label,
                           fab_comm **part)
{
    FAB_TRY(fab_refused_by(__func__, check_parent(comm, part)));
    if (!ranks || count < 1 || count > comm->size)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_comm_subset: the list must have 1 to %d ranks",
                        comm->size);
    bool *listed = calloc(comm->size, sizeof *listed);
    struct applicant *chosen = calloc(count, sizeof *chosen);
    fab_status status = listed && chosen ? check_subset(comm, ranks, count, listed)
                                         : fab_fail_memory("a list of ranks");
    if (status == FAB_OK)
        status = subset(comm, ranks, count, label, chosen, part);
    free(chosen);
    free(listed);
    return fab_refused_by(__func__, status);
}

fab_status fab_comm_free(fab_comm *comm)
{
    if (!comm)
        return FAB_OK;
    if (comm->id == FAB_WORLD_ID)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "fab_comm_free: the world communicator is freed by fab_finalize");
    struct fab_lock *lock = &comm->engine->net.lock;
    fab_lock(lock);
    fab_comm_release(comm);
    fab_unlock(lock);
    return FAB_OK;
}

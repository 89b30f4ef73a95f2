#include "bindings/mpi/comm/group.h"

#include "bindings/mpi/comm/comm.h"

static struct mpi_group empty = {{KIND_GROUP, .permanent = true}, 0};

int mpi_group_get(MPI_Group handle, struct mpi_group **group)
{
    TRY(mpi_check_running());
    *group = handle == MPI_GROUP_EMPTY ? &empty : mpi_object_at(handle, KIND_GROUP);
    return *group ? MPI_SUCCESS : mpi_fail(MPI_ERR_GROUP, "the group is null or not valid");
}

int mpi_group_create(int most, struct mpi_group **group)
{
    *group = malloc(sizeof **group + most * sizeof(int));
    if (!*group)
        return mpi_fail_memory("a group");
    **group = (struct mpi_group){NEW_OBJECT(KIND_GROUP), 0};
    return MPI_SUCCESS;
}

MPI_Group mpi_group_hand_out(struct mpi_group *group)
{
    if (group->size > 0)
        return (MPI_Group)group;
    mpi_release(&group->object);
    return MPI_GROUP_EMPTY;
}

int mpi_group_rank(const struct mpi_group *group)
{
    for (int rank = 0; rank < group->size; rank++)
        if (group->members[rank] == mpi_world.rank)
            return rank;
    return MPI_UNDEFINED;
}

int mpi_group_invert(const int *members, int count, int **indices)
{
    *indices = calloc(mpi_world.size, sizeof **indices);
    if (!*indices)
        return mpi_fail_memory("a list of ranks");
    for (int rank = 0; rank < mpi_world.size; rank++)
        (*indices)[rank] = MPI_UNDEFINED;
    for (int i = 0; i < count; i++)
        (*indices)[members[i]] = i;
    return MPI_SUCCESS;
}

int mpi_group_compare(const int *one, int one_count, const int *other, int other_count, int *result)
{
    int *in_one;
    TRY(GIVEN(result));
    TRY(mpi_group_invert(one, one_count, &in_one));
    *result = one_count == other_count ? MPI_IDENT : MPI_UNEQUAL;
    for (int i = 0; i < other_count && *result != MPI_UNEQUAL; i++)
        if (in_one[other[i]] != i)
            *result = in_one[other[i]] == MPI_UNDEFINED ? MPI_UNEQUAL : MPI_SIMILAR;
    free(in_one);
    return MPI_SUCCESS;
}

static int check_rank(const struct mpi_group *group, int64_t rank)
{
    return rank >= 0 && rank < group->size
               ? MPI_SUCCESS
               : mpi_fail(MPI_ERR_RANK, "%lld is no rank in a group of %d", (long long)rank,
                          group->size);
}

/* ---- New groups ---- */

/* Appends the members of `from` that are in `sieve`, or else those that are not. */
static int append(struct mpi_group *group, const struct mpi_group *from,
                  const struct mpi_group *sieve, bool in_sieve)
{
    int *indices;
    TRY(mpi_group_invert(sieve->members, sieve->size, &indices));
    for (int i = 0; i < from->size; i++)
        if ((indices[from->members[i]] != MPI_UNDEFINED) == in_sieve)
            group->members[group->size++] = from->members[i];
    free(indices);
    return MPI_SUCCESS;
}

static int conclude(int error, struct mpi_group *group, MPI_Group *newgroup)
{
    if (!error)
        error = GIVEN(newgroup);
    if (error)
        mpi_release(&group->object);
    else
        *newgroup = mpi_group_hand_out(group);
    return error;
}

enum combination { UNION, INTERSECTION, DIFFERENCE };

static int combine(MPI_Group group1, MPI_Group group2, enum combination how, MPI_Group *newgroup)
{
    struct mpi_group *one, *other, *made;
    TRY(mpi_group_get(group1, &one));
    TRY(mpi_group_get(group2, &other));
    TRY(mpi_group_create(one->size + (how == UNION ? other->size : 0), &made));
    int error = append(made, one, how == UNION ? &empty : other, how == INTERSECTION);
    if (!error && how == UNION)
        error = append(made, other, one, false);
    return conclude(error, made, newgroup);
}

/* `list` has `count` ranks, or else `count` ranges: first, last and stride. */
static int choose(const struct mpi_group *from, const int *list, int count, bool ranges,
                  bool *taken, struct mpi_group *chosen)
{
    for (int i = 0; i < count; i++) {
        const int *range = ranges ? list + 3 * i : (const int[]){list[i], list[i], 1};
        int64_t stride = range[2], span = (int64_t)range[1] - range[0];
        if (stride == 0 || span * stride < 0)
            return mpi_fail(MPI_ERR_ARG, "steps of %d do not lead from %d to %d", range[2],
                            range[0], range[1]);
        for (int64_t step = 0; step <= span / stride; step++) {
            int64_t rank = range[0] + step * stride;
            TRY(check_rank(from, rank));
            if (taken[rank])
                return mpi_fail(ranges ? MPI_ERR_ARG : MPI_ERR_RANK, "rank %d is listed twice",
                                (int)rank);
            taken[rank] = true;
            chosen->members[chosen->size++] = from->members[rank];
        }
    }
    return MPI_SUCCESS;
}

static int select_ranks(MPI_Group group, int n, const int *ranks, bool ranges, bool excluding,
                        MPI_Group *newgroup)
{
    struct mpi_group *from, *made;
    TRY(mpi_group_get(group, &from));
    TRY(NOT_NEGATIVE(MPI_ERR_ARG, n));
    TRY(n > 0 ? GIVEN(ranks) : MPI_SUCCESS);
    TRY(mpi_group_create(from->size, &made));
    bool *taken = calloc(from->size + 1, sizeof *taken);
    int error = taken ? choose(from, ranks, n, ranges, taken, made) : mpi_fail_memory("a group");
    if (!error && excluding) {
        made->size = 0;
        for (int rank = 0; rank < from->size; rank++)
            if (!taken[rank])
                made->members[made->size++] = from->members[rank];
    }
    free(taken);
    return conclude(error, made, newgroup);
}

FUNCTION(Group_union, MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return RAISE(combine(group1, group2, UNION, newgroup));
}

FUNCTION(Group_intersection, MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return RAISE(combine(group1, group2, INTERSECTION, newgroup));
}

FUNCTION(Group_difference, MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    return RAISE(combine(group1, group2, DIFFERENCE, newgroup));
}

FUNCTION(Group_incl, MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    return RAISE(select_ranks(group, n, ranks, false, false, newgroup));
}

FUNCTION(Group_excl, MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    return RAISE(select_ranks(group, n, ranks, false, true, newgroup));
}

FUNCTION(Group_range_incl, MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup)
{
    return RAISE(select_ranks(group, n, (const int *)ranges, true, false, newgroup));
}

FUNCTION(Group_range_excl, MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup)
{
    return RAISE(select_ranks(group, n, (const int *)ranges, true, true, newgroup));
}

/* ---- Queries ---- */

FUNCTION(Group_size, MPI_Group group, int *size)
{
    struct mpi_group *self;
    ENSURE(mpi_group_get(group, &self));
    ENSURE(GIVEN(size));
    *size = self->size;
    return MPI_SUCCESS;
}

FUNCTION(Group_rank, MPI_Group group, int *rank)
{
    struct mpi_group *self;
    ENSURE(mpi_group_get(group, &self));
    ENSURE(GIVEN(rank));
    *rank = mpi_group_rank(self);
    return MPI_SUCCESS;
}

FUNCTION(Group_translate_ranks, MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
         int ranks2[])
{
    struct mpi_group *from, *into;
    int *indices;
    ENSURE(mpi_group_get(group1, &from));
    ENSURE(mpi_group_get(group2, &into));
    ENSURE(NOT_NEGATIVE(MPI_ERR_ARG, n));
    ENSURE(n > 0 ? GIVEN(ranks1 && ranks2) : MPI_SUCCESS);
    for (int i = 0; i < n; i++)
        ENSURE(ranks1[i] == MPI_PROC_NULL ? MPI_SUCCESS : check_rank(from, ranks1[i]));
    ENSURE(mpi_group_invert(into->members, into->size, &indices));
    for (int i = 0; i < n; i++)
        ranks2[i] = ranks1[i] == MPI_PROC_NULL ? MPI_PROC_NULL : indices[from->members[ranks1[i]]];
    free(indices);
    return MPI_SUCCESS;
}

FUNCTION(Group_compare, MPI_Group group1, MPI_Group group2, int *result)
{
    struct mpi_group *one, *other;
    ENSURE(mpi_group_get(group1, &one));
    ENSURE(mpi_group_get(group2, &other));
    return RAISE(mpi_group_compare(one->members, one->size, other->members, other->size, result));
}

FUNCTION(Group_free, MPI_Group *group)
{
    struct mpi_group *self;
    ENSURE(GIVEN(group));
    ENSURE(mpi_group_get(*group, &self));
    mpi_release(&self->object);
    *group = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}

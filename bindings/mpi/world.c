/* Starting and ending, and what a program can ask about its surroundings. */
#include "bindings/mpi/call/stray.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static int thread_level;
static pthread_t main_thread;

static int define(struct mpi_comm *comm, MPI_Comm handle, const char *name, fab_comm *fab,
                  int first)
{
    struct mpi_group *all;
    TRY(mpi_group_create(fab_comm_size(fab), &all));
    for (; all->size < fab_comm_size(fab); all->size++)
        all->members[all->size] = first + all->size;
    mpi_comm_init(comm, handle, fab, all, 0);
    mpi_copy_name(comm->name, name);
    return MPI_SUCCESS;
}

static int start(int level)
{
    fab_comm *world, *self;
    if (mpi_stage != STAGE_BEFORE)
        return mpi_fail(MPI_ERR_OTHER, "MPI can be initialized only once");
    TRY(mpi_from_fab(fab_init(NULL, &world)));
    int rank = fab_comm_rank(world);
    TRY(mpi_from_fab(fab_comm_subset(world, &rank, 1, UINT64_MAX, &self)));
    TRY(define(&mpi_world, MPI_COMM_WORLD, "MPI_COMM_WORLD", world, 0));
    TRY(define(&mpi_self, MPI_COMM_SELF, "MPI_COMM_SELF", self, rank));
    TRY(mpi_info_describe_job(mpi_world.size));

    /* A correct program may keep a receive posted for as long as it runs. */
    const char *timeout = getenv("FABCOLL_TIMEOUT");
    mpi_message_defaults.timeout = timeout && *timeout ? 0 : INFINITY;
    thread_level = level;
    main_thread = pthread_self();
    mpi_stage = STAGE_RUNNING;
    return MPI_SUCCESS;
}

FUNCTION(Init, int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return RAISE(start(MPI_THREAD_SINGLE));
}

FUNCTION(Init_thread, int *argc, char ***argv, int required, int *provided)
{
    static const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                 MPI_THREAD_MULTIPLE};
    size_t index = 0;
    (void)argc, (void)argv;
    ENSURE(GIVEN(provided));
    while (index + 1 < LENGTH(levels) && levels[index] < required)
        index++;
    *provided = levels[index];
    return RAISE(start(*provided));
}

FUNCTION(Finalize, void)
{
    ENSURE(mpi_check_running());
    ENSURE_ON(MPI_COMM_SELF, mpi_attributes_clear(&mpi_self.attributes));
    ENSURE_ON(MPI_COMM_WORLD, mpi_attributes_clear(&mpi_world.attributes));
    int flushed = RAISE(mpi_strays_flush(NULL));
    mpi_strays_sweep();
    int error = RAISE(mpi_from_fab(fab_finalize(mpi_world.fab)));
    mpi_stage = STAGE_FINALIZED;
    mpi_strays_forget();
    free(atomic_exchange(&mpi_spare_request, NULL));
    mpi_comm_dismantle(&mpi_self);
    mpi_comm_dismantle(&mpi_world);
    return flushed ? flushed : error;
}

#define ANSWER(name, value)                                                                        \
    FUNCTION(name, int *answer)                                                                    \
    {                                                                                              \
        ENSURE(GIVEN(answer));                                                                     \
        *answer = value;                                                                           \
        return MPI_SUCCESS;                                                                        \
    }

ANSWER(Initialized, mpi_stage != STAGE_BEFORE)
ANSWER(Finalized, mpi_stage == STAGE_FINALIZED)
ANSWER(Query_thread, thread_level)
ANSWER(Is_thread_main, pthread_equal(pthread_self(), main_thread) != 0)

FUNCTION(Get_version, int *version, int *subversion)
{
    ENSURE(GIVEN(version && subversion));
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

FUNCTION(Get_library_version, char *version, int *resultlen)
{
    ENSURE(GIVEN(version && resultlen));
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "fabcoll %s", fab_version());
    return MPI_SUCCESS;
}

FUNCTION(Abi_get_version, int *abi_major, int *abi_minor)
{
    ENSURE(GIVEN(abi_major && abi_minor));
    *abi_major = MPI_ABI_VERSION;
    *abi_minor = MPI_ABI_SUBVERSION;
    return MPI_SUCCESS;
}

FUNCTION(Abi_get_info, MPI_Info *info)
{
    static const char *const keys[] = {"mpi_aint_size", "mpi_count_size", "mpi_offset_size"};
    _Static_assert(sizeof(MPI_Aint) == 8, "as are the other two");
    ENSURE(GIVEN(info));
    ENSURE(mpi_info_copy(&(struct mpi_info){0}, info));
    for (size_t i = 0; i < LENGTH(keys); i++)
        ENSURE(mpi_info_set((struct mpi_info *)*info, keys[i], "8"));
    return MPI_SUCCESS;
}

FUNCTION(Get_processor_name, char *name, int *resultlen)
{
    ENSURE(GIVEN(name && resultlen));
    if (gethostname(name, MPI_MAX_PROCESSOR_NAME) != 0)
        return RAISE(mpi_fail(MPI_ERR_OTHER, "the host's name cannot be read"));
    *resultlen = (int)strlen(name);
    return MPI_SUCCESS;
}

static double read_seconds(int (*reader)(clockid_t, struct timespec *))
{
    struct timespec time = {0};
    reader(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

FUNCTION_OF(double, Wtime, void)
{
    return read_seconds(clock_gettime);
}

FUNCTION_OF(double, Wtick, void)
{
    return read_seconds(clock_getres);
}

/* The standard defines it to do nothing: it is there for a profiler to replace. */
FUNCTION(Pcontrol, const int level, ...)
{
    (void)level;
    return MPI_SUCCESS;
}

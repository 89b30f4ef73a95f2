#include "bindings/mpi/call/status.h"

#include "bindings/mpi/type/pack.h"

static int count_in(const MPI_Status *status, MPI_Datatype datatype, bool elements,
                    MPI_Count *count)
{
    struct mpi_type *type;
    MPI_Count bytes;
    TRY(GIVEN(status));
    TRY(mpi_type_get(datatype, &type));
    memcpy(&bytes, status->MPI_internal, sizeof bytes);
    if (type->size == 0)
        *count = bytes == 0 ? 0 : -1;
    else if (elements)
        *count = mpi_elements_in(type, bytes);
    else
        *count = bytes % type->size == 0 ? bytes / type->size : -1;
    if (*count < 0)
        *count = MPI_UNDEFINED;
    return MPI_SUCCESS;
}

#define COUNTER(name, Count, elements)                                                             \
    FUNCTION(name, const MPI_Status *status, MPI_Datatype datatype, Count count[])                 \
    {                                                                                              \
        MPI_Count found;                                                                           \
        ENSURE(count_in(status, datatype, elements, &found));                                      \
        ENSURE(GIVEN(count));                                                                      \
        STORE(count, found);                                                                       \
        return MPI_SUCCESS;                                                                        \
    }

static int set_elements(MPI_Status *status, MPI_Datatype datatype, MPI_Count count)
{
    struct mpi_type *type;
    TRY(GIVEN(status));
    TRY(mpi_type_get(datatype, &type));
    TRY(NOT_NEGATIVE(MPI_ERR_COUNT, count));
    MPI_Count bytes;
    if (type->elements > 0 &&
        __builtin_mul_overflow(
            count, type->size / type->elements + (type->size % type->elements > 0), &bytes))
        return mpi_fail(MPI_ERR_COUNT, "the size of %lld elements overflows", (long long)count);
    bytes = mpi_bytes_in(type, count);
    memcpy(status->MPI_internal, &bytes, sizeof bytes);
    return MPI_SUCCESS;
}

#define ELEMENTS(_c, Count)                                                                        \
    COUNTER(Get_elements##_c, Count, true)                                                         \
    FUNCTION(Status_set_elements##_c, MPI_Status *status, MPI_Datatype datatype, Count count)      \
    {                                                                                              \
        return RAISE(set_elements(status, datatype, count));                                       \
    }

COUNTER(Get_count, int, false)
COUNTER(Get_count_c, MPI_Count, false)
BOTH_WIDTHS(ELEMENTS)
ELEMENTS(_x, MPI_Count)

#define FIELD(getter, setter, field)                                                               \
    FUNCTION(getter, const MPI_Status *status, int *value)                                         \
    {                                                                                              \
        ENSURE(GIVEN(status));                                                                     \
        ENSURE(GIVEN(value));                                                                      \
        *value = status->field;                                                                    \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    FUNCTION(setter, MPI_Status *status, int value)                                                \
    {                                                                                              \
        ENSURE(GIVEN(status));                                                                     \
        status->field = value;                                                                     \
        return MPI_SUCCESS;                                                                        \
    }

FIELD(Status_get_source, Status_set_source, MPI_SOURCE)
FIELD(Status_get_tag, Status_set_tag, MPI_TAG)
FIELD(Status_get_error, Status_set_error, MPI_ERROR)
FIELD(Test_cancelled, Status_set_cancelled, MPI_internal[STATUS_CANCELLED])

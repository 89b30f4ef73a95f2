/* What a program does with a type, other than make it and move data with it. */
#include "bindings/mpi/type/type.h"

FUNCTION(Type_commit, MPI_Datatype *datatype)
{
    struct mpi_type *type;
    ENSURE(GIVEN(datatype));
    ENSURE(mpi_type_get(*datatype, &type));
    if (!type->committed)
        type->committed = true;
    return MPI_SUCCESS;
}

FUNCTION(Type_free, MPI_Datatype *datatype)
{
    struct mpi_type *type;
    ENSURE(GIVEN(datatype));
    ENSURE(mpi_type_get(*datatype, &type));
    if (type->object.permanent || type->handles == 0)
        return RAISE(mpi_fail(MPI_ERR_TYPE, "the datatype is predefined, or has been freed"));
    if (type->handles == 1)
        ENSURE(mpi_attributes_clear(&type->attributes));
    type->handles--;
    mpi_type_release(type);
    *datatype = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

#define SIZE(_c, Count)                                                                            \
    FUNCTION(Type_size##_c, MPI_Datatype datatype, Count size[])                                   \
    {                                                                                              \
        struct mpi_type *type;                                                                     \
        ENSURE(mpi_type_get(datatype, &type));                                                     \
        ENSURE(GIVEN(size));                                                                       \
        STORE(size, type->size);                                                                   \
        return MPI_SUCCESS;                                                                        \
    }

BOTH_WIDTHS(SIZE)
SIZE(_x, MPI_Count)

#define BOUNDS(name, low, length)                                                                  \
    FUNCTION(name, MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent)                        \
    {                                                                                              \
        struct mpi_type *type;                                                                     \
        ENSURE(mpi_type_get(datatype, &type));                                                     \
        ENSURE(GIVEN(lb));                                                                         \
        ENSURE(GIVEN(extent));                                                                     \
        *lb = type->low;                                                                           \
        *extent = type->length;                                                                    \
        return MPI_SUCCESS;                                                                        \
    }

BOUNDS(Type_get_extent, lb, extent)
BOUNDS(Type_get_extent_c, lb, extent)
BOUNDS(Type_get_extent_x, lb, extent)
BOUNDS(Type_get_true_extent, true_lb, true_extent)
BOUNDS(Type_get_true_extent_c, true_lb, true_extent)
BOUNDS(Type_get_true_extent_x, true_lb, true_extent)

FUNCTION(Type_get_name, MPI_Datatype datatype, char *type_name, int *resultlen)
{
    struct mpi_type *type = NULL;
    if (datatype != MPI_DATATYPE_NULL)
        ENSURE(mpi_type_get(datatype, &type));
    ENSURE(GIVEN(type_name && resultlen));
    *resultlen =
        mpi_copy_text(type_name, MPI_MAX_OBJECT_NAME, type ? type->name : "MPI_DATATYPE_NULL");
    return MPI_SUCCESS;
}

FUNCTION(Type_set_name, MPI_Datatype datatype, const char *type_name)
{
    struct mpi_type *type;
    ENSURE(mpi_type_get(datatype, &type));
    ENSURE(GIVEN(type_name));
    mpi_copy_name(type->name, type_name);
    return MPI_SUCCESS;
}

FUNCTION(Type_set_attr, MPI_Datatype datatype, int keyval, void *attribute_val)
{
    struct mpi_type *type;
    ENSURE(mpi_type_get(datatype, &type));
    return RAISE(mpi_attribute_set(&type->attributes, keyval, attribute_val));
}

FUNCTION(Type_get_attr, MPI_Datatype datatype, int keyval, void *attribute_val, int *flag)
{
    struct mpi_type *type;
    ENSURE(mpi_type_get(datatype, &type));
    return RAISE(mpi_attribute_get(&type->attributes, keyval, attribute_val, flag));
}

FUNCTION(Type_delete_attr, MPI_Datatype datatype, int keyval)
{
    struct mpi_type *type;
    ENSURE(mpi_type_get(datatype, &type));
    return RAISE(mpi_attribute_delete(&type->attributes, keyval));
}

FUNCTION(Get_address, const void *location, MPI_Aint *address)
{
    ENSURE(GIVEN(address));
    *address = (MPI_Aint)location;
    return MPI_SUCCESS;
}

FUNCTION_OF(MPI_Aint, Aint_add, MPI_Aint base, MPI_Aint disp)
{
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);
}

FUNCTION_OF(MPI_Aint, Aint_diff, MPI_Aint addr1, MPI_Aint addr2)
{
    return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);
}

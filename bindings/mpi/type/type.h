/* Datatypes. A derived type is a list of blocks of other types, repeated at a stride. */
#ifndef FAB_MPI_TYPE_TYPE_H
#define FAB_MPI_TYPE_TYPE_H

#include "bindings/mpi/base/attribute.h"

/* No size, extent or offset is further from 0, so adding a few of them cannot overflow. */
#define TYPE_BYTES_MAX (INT64_C(1) << 60)

/* The standard's groups of predefined types, which decide the operations that apply. */
enum mpi_family {
    FAMILY_OTHER,
    FAMILY_INTEGER,
    FAMILY_FLOAT,
    FAMILY_COMPLEX,
    FAMILY_LOGICAL,
    FAMILY_BYTE,
    FAMILY_PAIR,
};

struct mpi_block {
    MPI_Count offset, length; /* in bytes, and in items of `type` */
    struct mpi_type *type;
};

/* The constructor's arguments, for MPI_Type_get_contents(). */
struct mpi_recipe {
    int combiner;
    bool large; /* the wide numbers are counts, not addresses */
    MPI_Count int_count, wide_count, type_count;
    int *ints;
    MPI_Count *wides;
    struct mpi_type **types;
};

/* Sets right[i] = left[i] (op) right[i]. */
typedef void mpi_kernel(MPI_Op op, const void *left, void *right, size_t count);

struct mpi_type {
    struct mpi_object object;
    MPI_Count size, extent, true_lb;
    atomic_int handles; /* that the program holds; the attributes go with the last */
    bool committed;
    bool solid;   /* an item's data is one stretch of memory, in order */
    bool dense;   /* and the next item's follows at once */
    bool resized; /* its bounds were set, and prevail in types made from it */

    const struct mpi_type *basic; /* the one predefined type that it is made of, or NULL */
    enum mpi_family family;       /* these four are for predefined types */
    bool native;                  /* fabcoll has the type, or its real and imaginary parts */
    fab_dtype dtype;
    mpi_kernel *kernel; /* for what fabcoll lacks; may be NULL */

    MPI_Count lb, true_extent, elements, alignment;
    MPI_Count repeats, stride, block_count;
    struct mpi_block *blocks;

    struct mpi_recipe recipe;
    struct mpi_attributes attributes; /* `owner` is the type's handle */
    char name[MPI_MAX_OBJECT_NAME];
};

enum { FIRST_TYPE_HANDLE = 0x200, TYPE_HANDLES = 0x100 };

extern struct mpi_type *mpi_predefined_types[TYPE_HANDLES];

static inline struct mpi_type *mpi_type_at(MPI_Datatype handle)
{
    uintptr_t index = (uintptr_t)handle - FIRST_TYPE_HANDLE;
    return index < TYPE_HANDLES ? mpi_predefined_types[index] : mpi_object_at(handle, KIND_TYPE);
}

static inline int mpi_type_get(MPI_Datatype handle, struct mpi_type **type)
{
    *type = mpi_type_at(handle);
    return *type ? MPI_SUCCESS : mpi_fail(MPI_ERR_TYPE, "the datatype is null or not valid");
}

/* Most calls have a plain type and a modest count, which cannot be at fault. They skip the checks.
 */
enum { MODEST_COUNT_BITS = 36 };

/* NULL unless it is predefined and has no gaps. */
static inline struct mpi_type *mpi_type_if_plain(MPI_Datatype handle)
{
    uintptr_t index = (uintptr_t)handle - FIRST_TYPE_HANDLE;
    struct mpi_type *type = index < TYPE_HANDLES ? mpi_predefined_types[index] : NULL;
    return type && type->dense ? type : NULL;
}

static inline bool mpi_is_modest(const void *buffer, MPI_Count count)
{
    return (uintptr_t)buffer > (uintptr_t)MPI_IN_PLACE && (uint64_t)count >> MODEST_COUNT_BITS == 0;
}

static inline bool mpi_type_is_contiguous(const struct mpi_type *type, MPI_Count count)
{
    return type->dense || count == 0 || (type->solid && count == 1);
}

/* In integers, because `base` may be MPI_BOTTOM. */
static inline char *mpi_address(const void *base, MPI_Count offset)
{
    return (char *)((uintptr_t)base + offset);
}

/* To build a type: create, put up to `blocks` blocks, set `repeats` and `stride` if need be, and
 * seal. Whatever happens, the builder has one reference. */
int mpi_type_create(MPI_Count blocks, struct mpi_type **type);
void mpi_type_put(struct mpi_type *type, MPI_Count offset, MPI_Count length, struct mpi_type *of);
int mpi_type_seal(struct mpi_type *type);
int mpi_type_resize(struct mpi_type *type, MPI_Count lb, MPI_Count extent);
void mpi_type_release(struct mpi_type *type);

/* base + count * step. Any result that is out of range stays so in later ones. */
MPI_Count mpi_affine(MPI_Count base, MPI_Count count, MPI_Count step);

#endif

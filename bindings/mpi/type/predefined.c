/* The predefined types. Fortran's have the sizes that its compilers give them by default. */
#include "bindings/mpi/type/kernels.h"

#include <wchar.h>

struct scalar {
    MPI_Datatype handle;
    const char *name;
    int size, alignment;
    enum mpi_family family;
    bool native;
    fab_dtype dtype;
    mpi_kernel *kernel;
};

struct pair {
    MPI_Datatype handle;
    const char *name;
    MPI_Datatype value, index;
    mpi_kernel *kernel;
};

#define INTEGER_DTYPE(T)                                                                           \
    ((sizeof(T) == 1   ? FAB_I8                                                                    \
      : sizeof(T) == 2 ? FAB_I16                                                                   \
      : sizeof(T) == 4 ? FAB_I32                                                                   \
                       : FAB_I64) +                                                                \
     ((T)-1 > 0))

/* clang-format off */
#define WHOLE(handle, family, T) {handle, #handle, sizeof(T), _Alignof(T), family, true, INTEGER_DTYPE(T), NULL}
#define INTEGER(handle, T) {handle, #handle, sizeof(T), _Alignof(T), FAMILY_INTEGER, true, INTEGER_DTYPE(T), NULL}
#define FLOAT(handle, bytes, dtype) {handle, #handle, bytes, bytes, FAMILY_FLOAT, true, dtype, NULL}
#define COMPLEX(handle, T, dtype, kernel) {handle, #handle, 2 * sizeof(T), _Alignof(T), FAMILY_COMPLEX, true, dtype, kernel}
#define FOREIGN(handle, family, T, kernel) {handle, #handle, sizeof(T), _Alignof(T), family, false, FAB_U8, kernel}
#define OPAQUE(handle, bytes, alignment) {handle, #handle, bytes, alignment, FAMILY_OTHER, false, FAB_U8, NULL}
#define PAIR(handle, value, index, kernel) {handle, #handle, value, index, kernel}
/* clang-format on */

static const struct scalar scalars[] = {
    INTEGER(MPI_CHAR, char),
    INTEGER(MPI_SIGNED_CHAR, signed char),
    INTEGER(MPI_UNSIGNED_CHAR, unsigned char),
    INTEGER(MPI_SHORT, short),
    INTEGER(MPI_UNSIGNED_SHORT, unsigned short),
    INTEGER(MPI_INT, int),
    INTEGER(MPI_UNSIGNED, unsigned),
    INTEGER(MPI_LONG, long),
    INTEGER(MPI_UNSIGNED_LONG, unsigned long),
    INTEGER(MPI_LONG_LONG_INT, long long),
    INTEGER(MPI_UNSIGNED_LONG_LONG, unsigned long long),
    INTEGER(MPI_INT8_T, int8_t),
    INTEGER(MPI_UINT8_T, uint8_t),
    INTEGER(MPI_INT16_T, int16_t),
    INTEGER(MPI_UINT16_T, uint16_t),
    INTEGER(MPI_INT32_T, int32_t),
    INTEGER(MPI_UINT32_T, uint32_t),
    INTEGER(MPI_INT64_T, int64_t),
    INTEGER(MPI_UINT64_T, uint64_t),
    INTEGER(MPI_AINT, MPI_Aint),
    INTEGER(MPI_COUNT, MPI_Count),
    INTEGER(MPI_OFFSET, MPI_Offset),
    WHOLE(MPI_BYTE, FAMILY_BYTE, uint8_t),
    WHOLE(MPI_C_BOOL, FAMILY_LOGICAL, uint8_t),
    WHOLE(MPI_CXX_BOOL, FAMILY_LOGICAL, uint8_t),
    OPAQUE(MPI_PACKED, 1, 1),
    OPAQUE(MPI_WCHAR, sizeof(wchar_t), _Alignof(wchar_t)),
    FLOAT(MPI_FLOAT, 4, FAB_F32),
    FLOAT(MPI_DOUBLE, 8, FAB_F64),
    FLOAT(MPIX_C_FLOAT16, 2, FAB_F16),
    FLOAT(MPIX_BFLOAT16, 2, FAB_BF16),
    FOREIGN(MPI_LONG_DOUBLE, FAMILY_FLOAT, long double, mpi_long_double),
    COMPLEX(MPI_C_COMPLEX, float, FAB_F32, mpi_float_complex),
    COMPLEX(MPI_CXX_FLOAT_COMPLEX, float, FAB_F32, mpi_float_complex),
    COMPLEX(MPI_C_DOUBLE_COMPLEX, double, FAB_F64, mpi_double_complex),
    COMPLEX(MPI_CXX_DOUBLE_COMPLEX, double, FAB_F64, mpi_double_complex),
    FOREIGN(MPI_C_LONG_DOUBLE_COMPLEX, FAMILY_COMPLEX, long double _Complex,
            mpi_long_double_complex),
    FOREIGN(MPI_CXX_LONG_DOUBLE_COMPLEX, FAMILY_COMPLEX, long double _Complex,
            mpi_long_double_complex),

    OPAQUE(MPI_CHARACTER, 1, 1),
    INTEGER(MPI_INTEGER, int32_t),
    INTEGER(MPI_INTEGER1, int8_t),
    INTEGER(MPI_INTEGER2, int16_t),
    INTEGER(MPI_INTEGER4, int32_t),
    INTEGER(MPI_INTEGER8, int64_t),
    OPAQUE(MPI_INTEGER16, 16, 16),
    WHOLE(MPI_LOGICAL, FAMILY_LOGICAL, int32_t),
    WHOLE(MPI_LOGICAL1, FAMILY_LOGICAL, int8_t),
    WHOLE(MPI_LOGICAL2, FAMILY_LOGICAL, int16_t),
    WHOLE(MPI_LOGICAL4, FAMILY_LOGICAL, int32_t),
    WHOLE(MPI_LOGICAL8, FAMILY_LOGICAL, int64_t),
    OPAQUE(MPI_LOGICAL16, 16, 16),
    FLOAT(MPI_REAL, 4, FAB_F32),
    FLOAT(MPI_DOUBLE_PRECISION, 8, FAB_F64),
    FLOAT(MPI_REAL2, 2, FAB_F16),
    FLOAT(MPI_REAL4, 4, FAB_F32),
    FLOAT(MPI_REAL8, 8, FAB_F64),
    OPAQUE(MPI_REAL16, 16, 16),
    COMPLEX(MPI_COMPLEX, float, FAB_F32, mpi_float_complex),
    COMPLEX(MPI_DOUBLE_COMPLEX, double, FAB_F64, mpi_double_complex),
    COMPLEX(MPI_COMPLEX4, uint16_t, FAB_F16, NULL),
    COMPLEX(MPI_COMPLEX8, float, FAB_F32, mpi_float_complex),
    COMPLEX(MPI_COMPLEX16, double, FAB_F64, mpi_double_complex),
    OPAQUE(MPI_COMPLEX32, 32, 16),
};

static const struct pair pairs[] = {
    PAIR(MPI_SHORT_INT, MPI_SHORT, MPI_INT, mpi_short_int),
    PAIR(MPI_2INT, MPI_INT, MPI_INT, mpi_int_int),
    PAIR(MPI_LONG_INT, MPI_LONG, MPI_INT, mpi_long_int),
    PAIR(MPI_FLOAT_INT, MPI_FLOAT, MPI_INT, mpi_float_int),
    PAIR(MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT, mpi_double_int),
    PAIR(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT, mpi_long_double_int),
    PAIR(MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER, mpi_int_int),
    PAIR(MPI_2REAL, MPI_REAL, MPI_REAL, mpi_float_float),
    PAIR(MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, mpi_double_double),
};

struct mpi_type *mpi_predefined_types[TYPE_HANDLES];

static void enter(struct mpi_type *type, MPI_Datatype handle, const char *name)
{
    type->object = PERMANENT_OBJECT(KIND_TYPE);
    type->committed = true;
    type->basic = type;
    type->recipe.combiner = MPI_COMBINER_NAMED;
    type->attributes = (struct mpi_attributes){KIND_TYPE, handle, NULL};
    mpi_copy_text(type->name, sizeof type->name, name);
    mpi_predefined_types[(uintptr_t)handle - FIRST_TYPE_HANDLE] = type;
}

static void define_scalar(struct mpi_type *type, const struct scalar *scalar)
{
    *type = (struct mpi_type){.solid = true,
                              .dense = true,
                              .family = scalar->family,
                              .native = scalar->native,
                              .dtype = scalar->dtype,
                              .kernel = scalar->kernel,
                              .elements = 1,
                              .alignment = scalar->alignment};
    type->size = type->extent = type->true_extent = scalar->size;
    enter(type, scalar->handle, scalar->name);
}

/* As C lays out the struct: the index is as long and as aligned as the value, or else shorter. */
static void define_pair(struct mpi_type *type, struct mpi_block *blocks, const struct pair *pair)
{
    struct mpi_type *value = mpi_type_at(pair->value), *index = mpi_type_at(pair->index);
    MPI_Count half = value->size > index->size ? value->size : index->size;
    *type = (struct mpi_type){
        .family = FAMILY_PAIR, .kernel = pair->kernel, .repeats = 1, .blocks = blocks};
    mpi_type_put(type, 0, 1, value);
    mpi_type_put(type, half, 1, index);
    mpi_type_seal(type);
    mpi_type_resize(type, 0, 2 * half);
    type->resized = false;
    enter(type, pair->handle, pair->name);
}

__attribute__((constructor)) static void define_all(void)
{
    static struct mpi_type scalar_types[LENGTH(scalars)], pair_types[LENGTH(pairs)];
    static struct mpi_block blocks[LENGTH(pairs)][2];
    for (size_t i = 0; i < LENGTH(scalars); i++)
        define_scalar(&scalar_types[i], &scalars[i]);
    for (size_t i = 0; i < LENGTH(pairs); i++)
        define_pair(&pair_types[i], blocks[i], &pairs[i]);
}

FUNCTION(Type_get_value_index, MPI_Datatype value_type, MPI_Datatype index_type,
         MPI_Datatype *pair_type)
{
    ENSURE(GIVEN(pair_type));
    *pair_type = MPI_DATATYPE_NULL;
    for (size_t i = 0; i < LENGTH(pairs); i++)
        if (pairs[i].value == value_type && pairs[i].index == index_type)
            *pair_type = pairs[i].handle;
    return MPI_SUCCESS;
}

FUNCTION(Type_match_size, int typeclass, int size, MPI_Datatype *datatype)
{
    enum mpi_family family = typeclass == MPI_TYPECLASS_INTEGER   ? FAMILY_INTEGER
                             : typeclass == MPI_TYPECLASS_REAL    ? FAMILY_FLOAT
                             : typeclass == MPI_TYPECLASS_COMPLEX ? FAMILY_COMPLEX
                                                                  : FAMILY_PAIR;
    ENSURE(GIVEN(datatype));
    /* From the end, where Fortran's types of a stated size are. */
    for (size_t i = LENGTH(scalars); i-- > 0;) {
        if (scalars[i].family == family && scalars[i].size == size) {
            *datatype = scalars[i].handle;
            return MPI_SUCCESS;
        }
    }
    return RAISE(mpi_fail(MPI_ERR_ARG, "no type of class %d has %d bytes", typeclass, size));
}

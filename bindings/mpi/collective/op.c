#include "bindings/mpi/collective/op.h"

/* Items that are not contiguous are laid out for the program's function, about this much at once.
 */
enum { BATCH_BYTES = 64 * 1024, ALIGNMENT = _Alignof(max_align_t) };

struct user_op {
    struct mpi_object object;
    MPI_User_function *function;
    MPI_User_function_c *function_c;
    bool commutative;
};

struct mpi_combiner {
    MPI_Op op;
    struct user_op user; /* a copy; if it has no function, the type's kernel is used */
    struct mpi_type *type;
    size_t width;
    fab_op registered; /* or FAB_SUM */
    bool failed;
};

#define FAMILY(name) (1U << FAMILY_##name)
#define ORDERED      (FAMILY(INTEGER) | FAMILY(FLOAT))

const struct mpi_predefined_op mpi_predefined_ops[OP_HANDLES] = {
    [0x01] = {"MPI_SUM", ORDERED | FAMILY(COMPLEX), FAB_SUM},
    [0x02] = {"MPI_MIN", ORDERED, FAB_MIN},
    [0x03] = {"MPI_MAX", ORDERED, FAB_MAX},
    [0x04] = {"MPI_PROD", ORDERED | FAMILY(COMPLEX), FAB_PROD},
    [0x08] = {"MPI_BAND", FAMILY(INTEGER) | FAMILY(BYTE), FAB_BAND},
    [0x09] = {"MPI_BOR", FAMILY(INTEGER) | FAMILY(BYTE), FAB_BOR},
    [0x0a] = {"MPI_BXOR", FAMILY(INTEGER) | FAMILY(BYTE), FAB_BXOR},
    [0x10] = {"MPI_LAND", FAMILY(INTEGER) | FAMILY(LOGICAL), FAB_LAND},
    [0x11] = {"MPI_LOR", FAMILY(INTEGER) | FAMILY(LOGICAL), FAB_LOR},
    [0x12] = {"MPI_LXOR", FAMILY(INTEGER) | FAMILY(LOGICAL), FAB_LXOR},
    [0x18] = {"MPI_MINLOC", FAMILY(PAIR), FAB_MIN},
    [0x19] = {"MPI_MAXLOC", FAMILY(PAIR), FAB_MAX},
    [0x1c] = {"MPI_REPLACE", 0, FAB_SUM},
    [0x1d] = {"MPI_NO_OP", 0, FAB_SUM},
};

/* Exactly one of the two is set after success. */
static inline int get(MPI_Op op, const struct mpi_predefined_op **predefined, struct user_op **user)
{
    uintptr_t index = (uintptr_t)op - FIRST_OP_HANDLE;
    bool listed = index < OP_HANDLES && mpi_predefined_ops[index].name;
    *predefined = listed ? &mpi_predefined_ops[index] : NULL;
    *user = listed ? NULL : mpi_object_at(op, KIND_OP);
    return listed || *user ? MPI_SUCCESS
                           : mpi_fail(MPI_ERR_OP, "the operation is null or not valid");
}

/* ---- Combining ---- */

static void call_user(const struct mpi_combiner *combiner, const char *left, char *right,
                      size_t count)
{
    for (MPI_Count done = 0, run; done < (MPI_Count)count; done += run) {
        run = count - done < INT_MAX ? (MPI_Count)count - done : INT_MAX;
        MPI_Datatype handle = combiner->type->attributes.owner;
        char *in = mpi_address(left, done * combiner->type->extent),
             *inout = mpi_address(right, done * combiner->type->extent);
        if (combiner->user.function)
            combiner->user.function(in, inout, &(int){(int)run}, &handle);
        else
            combiner->user.function_c(in, inout, &(MPI_Count){run}, &handle);
    }
}

/* The function may touch all of an item's extent, as when it assigns a padded struct. */
static bool call_user_on_copies(const struct mpi_combiner *combiner, const char *left, char *right,
                                size_t count)
{
    struct mpi_type *type = combiner->type;
    MPI_Count step = llabs(type->extent), batch = step > 0 ? BATCH_BYTES / step + 1 : 1;
    batch = batch < (MPI_Count)count ? batch : (MPI_Count)count;
    MPI_Count low = type->lb < type->true_lb ? type->lb : type->true_lb,
              high = type->true_lb + type->true_extent;
    high = type->lb + type->extent > high ? type->lb + type->extent : high;
    *(type->extent < 0 ? &low : &high) += (batch - 1) * type->extent;
    low &= -ALIGNMENT;
    size_t bytes = (high - low + ALIGNMENT) & -ALIGNMENT;
    char *memory = calloc(2, bytes);
    if (!memory)
        return false;

    for (size_t done = 0, run; done < count; done += run) {
        run = count - done < (size_t)batch ? count - done : (size_t)batch;
        struct mpi_data in = {mpi_address(memory, -low), (MPI_Count)run, type, run * type->size},
                        inout = in;
        inout.base = mpi_address(memory + bytes, -low);
        mpi_unpack(&in, left + done * type->size, in.bytes);
        mpi_unpack(&inout, right + done * type->size, in.bytes);
        call_user(combiner, in.base, inout.base, run);
        mpi_pack(&inout, right + done * type->size);
    }
    free(memory);
    return true;
}

void mpi_combine(struct mpi_combiner *combiner, const char *left, char *right, size_t count)
{
    const struct mpi_type *type = combiner->type;
    if (count == 0 || combiner->width == 0)
        return;
    if (!combiner->user.function && !combiner->user.function_c)
        type->basic->kernel(combiner->op, left, right,
                            count * combiner->width / type->basic->extent);
    else if (type->dense || type->object.permanent)
        call_user(combiner, mpi_address(left, -type->true_lb), mpi_address(right, -type->true_lb),
                  count);
    else
        combiner->failed |= !call_user_on_copies(combiner, left, right, count);
}

static void combine_records(const void *left, void *right, size_t count, fab_dtype dtype,
                            void *context)
{
    struct mpi_combiner *combiner = context;
    (void)dtype;
    mpi_combine(combiner, left, right, count);
}

static int report(void *chore, const struct mpi_request *request)
{
    (void)request;
    return ((struct mpi_combiner *)chore)->failed ? mpi_fail_memory("the operation's operands")
                                                  : MPI_SUCCESS;
}

static void release(void *chore)
{
    struct mpi_combiner *combiner = chore;
    if (combiner->registered != FAB_SUM)
        fab_op_free(combiner->registered);
    mpi_type_release(combiner->type);
}

/* ---- Choosing the way ---- */

static size_t width_of(const struct mpi_type *type)
{
    return type->object.permanent ? type->extent : type->size;
}

/* It depends on the items' width alone, so ranks choose alike however they lay the items out. */
static int use_combiner(struct mpi_request *call, MPI_Op op, const struct user_op *user,
                        struct mpi_reducer *reducer)
{
    static const struct mpi_chore_ops ops = {NULL, report, release};
    static const fab_dtype records[] = {FAB_U8, FAB_RECORD2, FAB_RECORD4, FAB_RECORD8,
                                        FAB_RECORD16};
    struct mpi_combiner *combiner = reducer->combiner = mpi_add_chore(call, &ops, sizeof *combiner);
    if (!combiner)
        return MPI_ERR_NO_MEM;
    *combiner = (struct mpi_combiner){op, .type = reducer->type, reducer->width, FAB_SUM, false};
    if (user)
        combiner->user = *user;
    mpi_retain(&reducer->type->object);

    reducer->elements = 0;
    reducer->dtype = FAB_U8;
    for (size_t i = 0; i < LENGTH(records); i++) {
        if (reducer->width == fab_dtype_size(records[i])) {
            TRY(mpi_from_fab(fab_op_create(combine_records, combiner, !user || user->commutative,
                                           &combiner->registered)));
            reducer->elements = 1;
            reducer->dtype = records[i];
            reducer->op = combiner->registered;
        }
    }
    return MPI_SUCCESS;
}

int mpi_reducer_init(struct mpi_request *call, MPI_Op op, struct mpi_type *type,
                     struct mpi_reducer *reducer)
{
    const struct mpi_predefined_op *predefined;
    struct user_op *user;
    TRY(get(op, &predefined, &user));
    reducer->type = type;
    reducer->width = width_of(type);
    if (!predefined)
        return use_combiner(call, op, user, reducer);

    /* Beyond the standard, a derived type may be made of one predefined type that has no gaps. */
    const struct mpi_type *basic = type->basic;
    bool applies =
        basic && (predefined->families & 1U << basic->family) && (basic == type || basic->dense);
    if (applies && basic->native && (basic->family != FAMILY_COMPLEX || op == MPI_SUM)) {
        size_t parts = basic->family == FAMILY_COMPLEX ? 2 : 1;
        *reducer = (struct mpi_reducer){type,         type->size,     type->elements * parts,
                                        basic->dtype, predefined->op, NULL};
        return MPI_SUCCESS;
    }
    if (applies && basic->kernel)
        return use_combiner(call, op, NULL, reducer);
    return mpi_fail(MPI_ERR_OP, "%s does not apply to %s", predefined->name,
                    type->name[0] ? type->name : "this derived datatype");
}

int mpi_reducer_stage(struct mpi_request *call, const struct mpi_reducer *reducer,
                      const void *buffer, MPI_Count count, enum mpi_use use, char **at)
{
    struct mpi_data data;
    struct mpi_span span;
    TRY(mpi_data_describe(buffer, count, reducer->type->attributes.owner, &data));
    if (UNLIKELY(reducer->width != (size_t)data.type->size))
        TRY(mpi_data_describe(buffer, count * (MPI_Count)reducer->width, MPI_BYTE, &data));
    bool aligned =
        reducer->combiner || data.bytes == 0 ||
        !((uintptr_t)mpi_address(buffer, data.type->true_lb) & (data.type->alignment - 1));
    TRY(aligned ? mpi_stage_data(call, &data, use, &span)
                : mpi_stage_copy(call, &data, use, &span));
    *at = span.at;
    return MPI_SUCCESS;
}

/* ---- The standard's functions ---- */

static int create(struct user_op draft, MPI_Op *op)
{
    if (!draft.function && !draft.function_c)
        return mpi_fail(MPI_ERR_ARG, "the function is null");
    TRY(GIVEN(op));
    struct user_op *user = malloc(sizeof *user);
    if (!user)
        return mpi_fail_memory("an operation");
    *user = draft;
    *op = (MPI_Op)user;
    return MPI_SUCCESS;
}

FUNCTION(Op_create, MPI_User_function *user_fn, int commute, MPI_Op *op)
{
    return RAISE(create((struct user_op){NEW_OBJECT(KIND_OP), user_fn, NULL, commute}, op));
}

FUNCTION(Op_create_c, MPI_User_function_c *user_fn, int commute, MPI_Op *op)
{
    return RAISE(create((struct user_op){NEW_OBJECT(KIND_OP), NULL, user_fn, commute}, op));
}

FUNCTION(Op_free, MPI_Op *op)
{
    const struct mpi_predefined_op *predefined;
    struct user_op *user;
    ENSURE(GIVEN(op));
    ENSURE(get(*op, &predefined, &user));
    if (predefined)
        return RAISE(mpi_fail(MPI_ERR_OP, "%s cannot be freed", predefined->name));
    mpi_release(&user->object);
    *op = MPI_OP_NULL;
    return MPI_SUCCESS;
}

FUNCTION(Op_commutative, MPI_Op op, int *commute)
{
    const struct mpi_predefined_op *predefined;
    struct user_op *user;
    ENSURE(get(op, &predefined, &user));
    ENSURE(GIVEN(commute));
    *commute = predefined ? predefined->families != 0 : user->commutative;
    return MPI_SUCCESS;
}

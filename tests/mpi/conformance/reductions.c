/* Values are small whole numbers, so every order of the operands gives the same result. */
#include "tests/mpi/conformance/report.h"

#include <complex.h>

enum { FEW = 7, COUNT_MAX = 1500, WORDS_MAX = 5 * (COUNT_MAX + 1) * RANKS_MAX };

/* ---- Predefined operations ---- */

struct named_op {
    const char *name;
    MPI_Op op;
};

static void note_values(const char *op, MPI_Datatype type, double values[FEW][2])
{
    int bytes;
    MPI_Type_size(type, &bytes);
    for (int i = 0; i < FEW; i++) {
        values[i][0] += 0.0; /* so that -0 is 0 */
        values[i][1] += 0.0;
    }
    note("%s on %d bytes: %g first, %08x", op, bytes, values[0][0],
         digest(values, sizeof(double[FEW][2])));
}

/* `set` and `get` are about `item`. The result is then combined with this rank's values again. */
#define CHECK_TYPE(T, type, first_op, end_op, set, ...)                                            \
    for (int op = first_op; op < (end_op); op++) {                                                 \
        typedef T Item;                                                                            \
        Item own[FEW], all[FEW], *item = own;                                                      \
        double values[FEW][2];                                                                     \
        for (uint32_t seed = rank; item < own + FEW; item++)                                       \
            (set);                                                                                 \
        MPI_Allreduce(own, all, FEW, type, ops[op].op, MPI_COMM_WORLD);                            \
        if (rank % 2)                                                                              \
            MPI_Reduce_local(own, all, FEW, type, ops[op].op);                                     \
        for (item = all; item < all + FEW; item++)                                                 \
            memcpy(values[item - all], (double[]){__VA_ARGS__}, sizeof *values);                   \
        note_values(ops[op].name, type, values);                                                   \
    }

enum { ARITHMETIC = 0, ORDER = 2, LOGIC = 4, BITS = 7, LOCATION = 10, END = 12 };

#define SMALL (int)(draw(&seed) % 3)
#define NUMBER(T, type, first_op, end_op)                                                          \
    CHECK_TYPE(T, type, first_op, end_op, *item = SMALL, *item, 0)
#define INTEGER(T, type) NUMBER(T, type, ARITHMETIC, LOCATION)
#define COMPLEX(T, type)                                                                           \
    CHECK_TYPE(T complex, type, ARITHMETIC, ORDER, (*item = SMALL, *item += SMALL * I),            \
               creall(*item), cimagl(*item))
#define PAIR(T, type)                                                                              \
    CHECK_TYPE(                                                                                    \
        struct {                                                                                   \
            T value;                                                                               \
            int index;                                                                             \
        },                                                                                         \
        type, LOCATION, END, (item->value = SMALL, item->index = size - rank), item->value,        \
        item->index)

#define OP(name)                                                                                   \
    {                                                                                              \
#name, MPI_##name                                                                          \
    }

static const struct named_op ops[] = {OP(SUM),  OP(PROD), OP(MIN),    OP(MAX),
                                      OP(LAND), OP(LOR),  OP(LXOR),   OP(BAND),
                                      OP(BOR),  OP(BXOR), OP(MINLOC), OP(MAXLOC)};

static void check_predefined(void)
{
    INTEGER(signed char, MPI_SIGNED_CHAR)
    INTEGER(unsigned char, MPI_UNSIGNED_CHAR)
    INTEGER(short, MPI_SHORT)
    INTEGER(unsigned short, MPI_UNSIGNED_SHORT)
    INTEGER(int, MPI_INT)
    INTEGER(unsigned, MPI_UNSIGNED)
    INTEGER(long, MPI_LONG)
    INTEGER(unsigned long, MPI_UNSIGNED_LONG)
    INTEGER(long long, MPI_LONG_LONG)
    INTEGER(unsigned long long, MPI_UNSIGNED_LONG_LONG)
    INTEGER(int8_t, MPI_INT8_T)
    INTEGER(uint8_t, MPI_UINT8_T)
    INTEGER(int16_t, MPI_INT16_T)
    INTEGER(uint16_t, MPI_UINT16_T)
    INTEGER(int32_t, MPI_INT32_T)
    INTEGER(uint32_t, MPI_UINT32_T)
    INTEGER(int64_t, MPI_INT64_T)
    INTEGER(uint64_t, MPI_UINT64_T)
    NUMBER(MPI_Aint, MPI_AINT, ARITHMETIC, LOGIC)
    NUMBER(MPI_Count, MPI_COUNT, ARITHMETIC, LOGIC)
    NUMBER(MPI_Offset, MPI_OFFSET, ARITHMETIC, LOGIC)
    NUMBER(float, MPI_FLOAT, ARITHMETIC, LOGIC)
    NUMBER(double, MPI_DOUBLE, ARITHMETIC, LOGIC)
    NUMBER(long double, MPI_LONG_DOUBLE, ARITHMETIC, LOGIC)
    NUMBER(bool, MPI_C_BOOL, LOGIC, BITS)
    NUMBER(uint8_t, MPI_BYTE, BITS, LOCATION)
    COMPLEX(float, MPI_C_FLOAT_COMPLEX)
    COMPLEX(double, MPI_C_DOUBLE_COMPLEX)
    COMPLEX(long double, MPI_C_LONG_DOUBLE_COMPLEX)
    PAIR(short, MPI_SHORT_INT)
    PAIR(int, MPI_2INT)
    PAIR(long, MPI_LONG_INT)
    PAIR(float, MPI_FLOAT_INT)
    PAIR(double, MPI_DOUBLE_INT)
    PAIR(long double, MPI_LONG_DOUBLE_INT)
}

/* ---- Every reduction, with an operation that does not commute ---- */

static uint32_t input[WORDS_MAX], output[WORDS_MAX];
static int words;

/* An item's first and last words are x -> first * x + last, and any between them are added. */
static void compose(void *invec, void *inoutvec, int *len, MPI_Datatype *type)
{
    MPI_Aint lb, extent;
    int bytes;
    MPI_Type_get_extent(*type, &lb, &extent);
    MPI_Type_size(*type, &bytes);
    int step = (int)extent / 4, last = step - 1, gap = last / (bytes / 4 - 1);
    const uint32_t *left = invec;
    uint32_t *right = inoutvec;
    for (int i = 0; i < *len; i++, left += step, right += step) {
        for (int word = gap; word < last; word += gap)
            right[word] += left[word];
        right[last] += left[last] * right[0];
        right[0] *= left[0];
    }
}

static void prepare(void)
{
    uint32_t seed = rank;
    for (int i = 0; i < words; i++) {
        input[i] = draw(&seed) | 1;
        output[i] = ~input[i] | 1;
    }
}

static void check_forms(const char *what, int count, MPI_Datatype type, MPI_Op op, bool in_place)
{
    MPI_Comm comm = MPI_COMM_WORLD;
    const void *send = in_place ? MPI_IN_PLACE : input;
    MPI_Count large_counts[RANKS_MAX];
    MPI_Aint lb, extent;
    int counts[RANKS_MAX], root = size / 2;
    unsigned results[6];
    for (int i = 0; i < size; i++)
        large_counts[i] = counts[i] = i % 3 == 1 ? 0 : count + i % 2;
    MPI_Type_get_extent(type, &lb, &extent);
    words = (count + 1) * size * (int)extent / 4;

    RUN(prepare, Allreduce, Iallreduce, send, output, count, type, op, comm);
    results[0] = digest(output, words * sizeof *output);
    RUN(prepare, Reduce, Ireduce, rank == root ? send : input, output, count, type, op, root, comm);
    results[1] = digest(output, words * sizeof *output);
    RUN(prepare, Scan, Iscan, send, output, count, type, op, comm);
    results[2] = digest(output, words * sizeof *output);
    RUN(prepare, Exscan, Iexscan, send, output, count, type, op, comm);
    results[3] = rank > 0 ? digest(output, words * sizeof *output) : 0;
    RUN(prepare, Reduce_scatter_block, Ireduce_scatter_block, send, output, count, type, op, comm);
    results[4] = digest(output, count * extent);
    RUN_UNEVEN(prepare, Reduce_scatter, Ireduce_scatter,
               (send, output, large_counts, type, op, comm), send, output, counts, type, op, comm);
    results[5] = digest(output, large_counts[rank] * extent);
    note("%d of %s, form %d, in place %d: %08x %08x %08x %08x %08x %08x", count, what, form,
         in_place, results[0], results[1], results[2], results[3], results[4], results[5]);
    memset(input, 0, words * sizeof *input);
}

void check_reductions(void)
{
    static const struct {
        const char *name;
        int words, stride;
    } shapes[] = {{"8 bytes", 2, 1},
                  {"12 bytes", 3, 1},
                  {"16 bytes", 4, 1},
                  {"8 with gaps", 2, 2},
                  {"12 with gaps", 3, 2}};
    MPI_Op op;
    check_predefined();
    MPI_Op_create(compose, false, &op);
    for (int variant = 0; variant < 4 * FORMS; variant++) {
        int count = variant & 2 ? COUNT_MAX : 3;
        form = variant / 4;
        check_forms("sums", count, MPI_UINT32_T, MPI_SUM, variant & 1);
        for (int i = 0; i < LENGTH(shapes); i++) {
            MPI_Datatype type;
            MPI_Type_vector(shapes[i].words, 1, shapes[i].stride, MPI_UINT32_T, &type);
            MPI_Type_commit(&type);
            check_forms(shapes[i].name, count, type, op, variant & 1);
            MPI_Type_free(&type);
        }
    }
    MPI_Op_free(&op);
}

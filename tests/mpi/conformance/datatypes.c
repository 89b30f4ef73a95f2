/* Random nests of every constructor: their bounds, their contents, and the data that they pack. */
#include "tests/mpi/conformance/report.h"

enum { TYPES = 150, DEPTH = 3, SPACE = 1 << 18, LIST = 3 };

static uint32_t seed;

static int between(int low, int high)
{
    return low + (int)(draw(&seed) % (high - low + 1));
}

static void release(MPI_Datatype type)
{
    int ints, addresses, types, combiner;
    MPI_Type_get_envelope(type, &ints, &addresses, &types, &combiner);
    if (combiner != MPI_COMBINER_NAMED)
        MPI_Type_free(&type);
}

static MPI_Datatype draw_array(MPI_Datatype old)
{
    MPI_Datatype type;
    int sizes[] = {between(2, 5), 3}, subsizes[] = {2, between(1, 2)}, starts[] = {sizes[0] - 2, 1};
    bool c_order = between(0, 1);
    int order = c_order ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    if (between(0, 1)) {
        MPI_Type_create_subarray(2, sizes, subsizes, starts, order, old, &type);
        return type;
    }
    sizes[0] += 2;
    MPI_Type_create_darray(4, between(0, 3), 2, sizes,
                           (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK},
                           (int[]){2, MPI_DISTRIBUTE_DFLT_DARG}, (int[]){2, 2}, order, old, &type);
    return type;
}

/* Byte distances are multiples of 8, where libraries agree on padding. */
static MPI_Datatype draw_type(int depth)
{
    const MPI_Datatype leaves[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_2INT};
    if (depth == 0)
        return leaves[between(0, LENGTH(leaves) - 1)];
    MPI_Datatype old = draw_type(depth - 1), type;
    int count = between(1, LIST), lengths[LIST], offsets[LIST], stride = between(-4, 4);
    MPI_Aint bytes[LIST], lb, extent;
    for (int i = 0; i < LIST; i++) {
        lengths[i] = between(1, 2);
        offsets[i] = between(-3, 6);
        bytes[i] = 8 * offsets[i];
    }
    MPI_Type_get_extent(old, &lb, &extent);
    switch (between(0, 10)) {
    case 0:
        MPI_Type_contiguous(count, old, &type);
        break;
    case 1:
        MPI_Type_vector(count, lengths[0], stride * 2, old, &type);
        break;
    case 2:
        MPI_Type_create_hvector(count, lengths[0], bytes[0], old, &type);
        break;
    case 3:
        MPI_Type_indexed(count, lengths, offsets, old, &type);
        break;
    case 4:
        MPI_Type_create_hindexed(count, lengths, bytes, old, &type);
        break;
    case 5:
        MPI_Type_create_indexed_block(count, lengths[0], offsets, old, &type);
        break;
    case 6:
        MPI_Type_create_hindexed_block(count, lengths[0], bytes, old, &type);
        break;
    case 7:
        MPI_Type_create_struct(count, lengths, bytes, (MPI_Datatype[]){old, MPI_DOUBLE, MPI_CHAR},
                               &type);
        break;
    case 8:
        MPI_Type_create_resized(old, lb - 8, extent + 16, &type);
        break;
    case 9:
        MPI_Type_dup(old, &type);
        break;
    default:
        type = draw_array(old);
    }
    release(old);
    return type;
}

static void note_contents(MPI_Datatype type)
{
    int ints[16], int_count, address_count, type_count, combiner;
    MPI_Aint addresses[LIST];
    MPI_Datatype types[LIST];
    MPI_Type_get_envelope(type, &int_count, &address_count, &type_count, &combiner);
    MPI_Type_get_contents(type, int_count, address_count, type_count, ints, addresses, types);
    /* An array's arguments include constants. */
    bool is_array = combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY;
    note("  of %d ints %08x, %d addresses %08x, %d types", int_count,
         digest(ints, (is_array ? 5 : int_count) * sizeof *ints), address_count,
         digest(addresses, address_count * sizeof *addresses), type_count);
    for (int i = 0; i < type_count; i++)
        release(types[i]);
}

static void note_packing(MPI_Datatype type)
{
    static unsigned char source[SPACE], packed[SPACE], target[SPACE];
    MPI_Aint lb, extent, true_lb, true_extent;
    int bytes, position = 0, read = 0;
    MPI_Type_size(type, &bytes);
    MPI_Type_get_extent(type, &lb, &extent);
    MPI_Type_get_true_extent(type, &true_lb, &true_extent);
    note("size %d, bounds %ld + %ld, data %ld + %ld", bytes, (long)lb, (long)extent, (long)true_lb,
         (long)true_extent);
    MPI_Aint span = extent + true_extent;
    if (span > SPACE || 2 * bytes > SPACE)
        return;
    for (MPI_Aint i = 0; i < span; i++)
        source[i] = (unsigned char)(i % 251 + 1);
    memset(target, 0, span);
    MPI_Pack((void *)((uintptr_t)source - true_lb), 2, type, packed, SPACE, &position,
             MPI_COMM_SELF);
    MPI_Unpack(packed, position, &read, (void *)((uintptr_t)target - true_lb), 2, type,
               MPI_COMM_SELF);
    note("  packs %d as %08x, and back as %08x", position, digest(packed, position),
         digest(target, span));
}

void check_datatypes(void)
{
    seed = 1000 * size + rank;
    for (int i = 0; i < TYPES; i++) {
        MPI_Datatype type = draw_type(1 + i % DEPTH);
        MPI_Type_commit(&type);
        note_packing(type);
        note_contents(type);
        MPI_Type_free(&type);
    }
}

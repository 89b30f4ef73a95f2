#include "runtime/engine/signature.h"

#include "base/status.h"
#include "coll/choose.h"

#include <inttypes.h>
#include <stdio.h>

/* Users' operations have a different number in each process. */
enum { OP_CUSTOM = 0xfe, OP_CUSTOM_ORDERED = 0xff };

struct fab_signature fab_signature_of(const struct fab_shape *shape,
                                      const struct fab_reduction *reduction,
                                      const struct fab_algorithm *algorithm)
{
    return (struct fab_signature){
        .count = shape->uneven ? 0 : shape->count,
        .root = shape->root,
        .collective = shape->collective,
        .dtype = shape->dtype,
        .op = !reduction->custom   ? shape->op
              : reduction->ordered ? OP_CUSTOM_ORDERED
                                   : OP_CUSTOM,
        .algorithm = fab_algorithm_index(algorithm),
        .uneven = shape->uneven,
        .reproducible = shape->reproducible,
        .in_place = !shape->uneven && fab_signature_in_place(shape, shape->count),
    };
}

bool fab_signature_needs_all(const struct fab_signature *signature)
{
    uint8_t collective = signature->collective;
    return collective < FAB_COLLECTIVE_COUNT && !fab_collectives[collective].rooted &&
           collective != FAB_SCAN && collective != FAB_EXSCAN && !signature->uneven &&
           (signature->count > 0 || collective == FAB_BARRIER);
}

struct fab_call_name fab_signature_name(const struct fab_signature *signature)
{
    struct fab_call_name name = {"finalize"};
    if (!signature->finalizing)
        snprintf(name.text, sizeof name.text, "%s%s",
                 signature->collective < FAB_COLLECTIVE_COUNT
                     ? fab_collectives[signature->collective].name
                     : "?",
                 signature->uneven ? "v" : "");
    return name;
}

static const char *or_unknown(const char *name)
{
    return name ? name : "?";
}

static const char *op_name(uint8_t op)
{
    if (op >= OP_CUSTOM)
        return op == OP_CUSTOM ? "a commutative user function" : "an ordered user function";
    return or_unknown(fab_op_name((fab_op)op));
}

bool fab_signatures_differ_in_counts(const struct fab_signature *one,
                                     const struct fab_signature *other)
{
    return one->uneven && other->uneven && one->collective == other->collective &&
           one->dtype == other->dtype && one->count != other->count;
}

/* Says what `one` has in the first respect in which it differs from `other`. */
static void describe(char *text, size_t size, const struct fab_signature *one,
                     const struct fab_signature *other, int block)
{
    bool known = one->collective < FAB_COLLECTIVE_COUNT;
    bool hashed = one->uneven && known && !fab_collectives[one->collective].private_counts;
    bool rooted = known && fab_collectives[one->collective].rooted;
    if (one->collective != other->collective || one->uneven != other->uneven ||
        one->finalizing != other->finalizing)
        snprintf(text, size, "%s", "");
    else if (one->dtype != other->dtype)
        snprintf(text, size, " with type %s", or_unknown(fab_dtype_name((fab_dtype)one->dtype)));
    else if (block >= 0)
        snprintf(text, size, " with count %" PRIu64 " for block %d", one->count, block);
    else if (one->count != other->count && hashed)
        snprintf(text, size, " with counts whose digest is %" PRIx64, one->count);
    else if (one->count != other->count)
        snprintf(text, size, " with count %" PRIu64 "%s", one->count,
                 one->uneven ? " between them" : "");
    else if (one->reproducible != other->reproducible)
        snprintf(text, size, " in %s mode", one->reproducible ? "reproducible" : "the default");
    else if (one->op != other->op)
        snprintf(text, size, " with operation %s", op_name(one->op));
    else if (one->root != other->root && rooted)
        snprintf(text, size, " with root %d", one->root);
    else if ((one->root ^ other->root) & FAB_TRACE_ROOT_MASK)
        snprintf(text, size, " after a call with root %d", one->root & FAB_TRACE_ROOT_MASK);
    else if (one->root != other->root)
        snprintf(text, size, " after rooted calls whose digest is %x",
                 (unsigned)one->root >> FAB_TRACE_ROOT_BITS);
    else if (one->in_place != other->in_place)
        snprintf(text, size, " %s place", one->in_place ? "in" : "out of");
    else
        snprintf(text, size, " with algorithm %s", or_unknown(fab_algorithm_name(one->algorithm)));
}

void fab_signature_mismatch(uint64_t call, int rank, const struct fab_signature *signature,
                            int other_rank, const struct fab_signature *other, int block)
{
    const struct fab_signature *low = rank < other_rank ? signature : other;
    const struct fab_signature *high = rank < other_rank ? other : signature;
    char low_text[64], high_text[64];
    describe(low_text, sizeof low_text, low, high, block);
    describe(high_text, sizeof high_text, high, low, block);
    fab_error_set("in call #%" PRIu64 ", rank %d called %s%s but rank %d called %s%s", call,
                  (int)fab_min(rank, other_rank), fab_signature_name(low).text, low_text,
                  (int)fab_max(rank, other_rank), fab_signature_name(high).text, high_text);
}

void fab_signature_odd_one(uint64_t call, const char *rank, const struct fab_signature *odd,
                           const struct fab_signature *usual, int block)
{
    char odd_text[64], usual_text[64];
    describe(odd_text, sizeof odd_text, odd, usual, block);
    describe(usual_text, sizeof usual_text, usual, odd, block);
    fab_error_set("in call #%" PRIu64 ", %s called %s%s but most ranks called %s%s", call, rank,
                  fab_signature_name(odd).text, odd_text, fab_signature_name(usual).text,
                  usual_text);
}

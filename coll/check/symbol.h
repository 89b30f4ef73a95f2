/* What a block holds, as hashes that differ whenever its history does. */
#ifndef FAB_COLL_CHECK_SYMBOL_H
#define FAB_COLL_CHECK_SYMBOL_H

#include "base/integer.h"

struct fab_symbol {
    uint64_t parts; /* the sum over its contributions, which no order changes; 0 if unwritten */
    uint64_t tree;  /* the contributions and the order in which they met */
    int length;     /* names the count, which may differ from block to block */
    bool partial;   /* in a staged reduction: loaded and not yet stored */
};

static inline struct fab_symbol fab_symbol_of(int rank, int block, int length)
{
    uint64_t hash = fab_hash(fab_hash(1, rank), block) | 1;
    return (struct fab_symbol){hash, hash, length, false};
}

static inline struct fab_symbol fab_symbol_combine(struct fab_symbol left, struct fab_symbol right)
{
    left.parts += right.parts;
    left.tree = fab_hash(fab_hash(2, left.tree), right.tree);
    return left;
}

/* As the rank tree. It uses `operands` as its workspace. */
static inline struct fab_symbol fab_symbol_fold(struct fab_symbol *operands, int count)
{
    for (int half = 1; half < count; half *= 2)
        for (int left = 0; left + half < count; left += 2 * half)
            operands[left] = fab_symbol_combine(operands[left], operands[left + half]);
    return operands[0];
}

#endif

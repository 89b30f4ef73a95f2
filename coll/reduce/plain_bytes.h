/* The part of bytes.h that an instruction set with 32 registers can leave to the compiler. */
#ifndef FAB_COLL_REDUCE_PLAIN_BYTES_H
#define FAB_COLL_REDUCE_PLAIN_BYTES_H

#include "coll/reduce/bytes.h"

INLINE i8s all_i8(int8_t value)
{
    return SPLAT(i8s, value);
}

INLINE i8s in_order(i8s x)
{
    return x;
}

INLINE i8s if_negative_i8(i8s test, i8s yes, i8s no)
{
    return SELECT(i8s, test < 0, yes, no);
}

INLINE i8s signed_as_i8(i8s sign, i8s x)
{
    return if_negative_i8(sign, -x, x);
}

#endif

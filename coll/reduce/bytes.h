/* Arithmetic on signed bytes, two vectors at a time. A long chain of such steps on one vector would
 * fill the processor's queues, and leave half of its units idle. */
#ifndef FAB_COLL_REDUCE_BYTES_H
#define FAB_COLL_REDUCE_BYTES_H

#include "coll/reduce/lanes.h"

typedef struct {
    i8s first, second;
} bytes;

enum { BYTES_LANES = 2 * LANES(1) };

typedef int8_t byte_table[16];

/* What an instruction set must supply. The functions below say what each does. */
INLINE i8s look_up_i8(const byte_table table, i8s index);
INLINE i8s lesser_i8(i8s a, i8s b);
INLINE i8s greater_i8(i8s a, i8s b);
INLINE i8s add_saturating_i8(i8s a, i8s b);
INLINE i8s subtract_saturating_i8(i8s a, i8s b);
INLINE i8s absolute_i8(i8s x);
INLINE i8s halve_u8(i8s x);
INLINE i8s if_negative_i8(i8s test, i8s yes, i8s no);
INLINE i8s unless_zero_i8(i8s test, i8s x);

#define DEFINE_UNARY(name, result)                                                                 \
    INLINE bytes name(bytes operand)                                                               \
    {                                                                                              \
        i8s x = operand.first, first = (i8s)(result);                                              \
        x = operand.second;                                                                        \
        return (bytes){first, (i8s)(result)};                                                      \
    }

#define DEFINE_BINARY(name, result)                                                                \
    INLINE bytes name(bytes left, bytes right)                                                     \
    {                                                                                              \
        i8s a = left.first, b = right.first, first = (i8s)(result);                                \
        a = left.second;                                                                           \
        b = right.second;                                                                          \
        return (bytes){first, (i8s)(result)};                                                      \
    }

DEFINE_BINARY(plus, (u8s)a + (u8s)b) /* these two wrap */
DEFINE_BINARY(minus, (u8s)a - (u8s)b)
DEFINE_BINARY(plus_saturating, add_saturating_i8(a, b))
DEFINE_BINARY(minus_saturating, subtract_saturating_i8(a, b))
DEFINE_BINARY(lesser, lesser_i8(a, b))
DEFINE_BINARY(greater, greater_i8(a, b))
DEFINE_BINARY(bit_and, (a & b))
DEFINE_BINARY(bit_or, a | b)
DEFINE_BINARY(bit_xor, a ^ b)
DEFINE_BINARY(equal, a == b)                     /* -1 or 0 */
DEFINE_BINARY(unless_zero, unless_zero_i8(a, b)) /* b if a is positive, and 0 if a is 0 */
DEFINE_UNARY(absolute, absolute_i8(x))
DEFINE_UNARY(half_unsigned, halve_u8(x))    /* rounds up */
DEFINE_UNARY(eighth_unsigned, (u16s)x >> 3) /* of multiples of 8 only */

INLINE bytes all(int value)
{
    return (bytes){SPLAT(i8s, (int8_t)value), SPLAT(i8s, (int8_t)value)};
}

/* An index counts modulo 16, but a negative one gives 0. */
INLINE bytes look_up(const byte_table table, bytes index)
{
    return (bytes){look_up_i8(table, index.first), look_up_i8(table, index.second)};
}

INLINE bytes if_negative(bytes test, bytes yes, bytes no)
{
    return (bytes){if_negative_i8(test.first, yes.first, no.first),
                   if_negative_i8(test.second, yes.second, no.second)};
}

#endif

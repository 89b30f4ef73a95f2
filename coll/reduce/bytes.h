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
INLINE i8s all_i8(int8_t value);
INLINE i8s table_i8(const byte_table table);
INLINE i8s look_up_i8(i8s table, i8s index);
INLINE i8s lesser_i8(i8s a, i8s b);
INLINE i8s greater_i8(i8s a, i8s b);
INLINE i8s add_saturating_i8(i8s a, i8s b);
INLINE i8s subtract_saturating_i8(i8s a, i8s b);
INLINE i8s mean_u8(i8s a, i8s b);
INLINE i8s signed_as_i8(i8s sign, i8s x);
INLINE i8s if_negative_i8(i8s test, i8s yes, i8s no);
INLINE bool any_negative_i8(i8s x);
INLINE i16s even_times_128(i8s x);

/* Gives x. Where registers are few, it also keeps the compiler from moving what computes x. */
INLINE i8s in_order(i8s x);

#define PAIR(first, second) ((bytes){in_order((i8s)(first)), in_order((i8s)(second))})

#define DEFINE_BINARY(name, result)                                                                \
    INLINE bytes name(bytes left, bytes right)                                                     \
    {                                                                                              \
        i8s a = left.first, b = right.first, first = in_order((i8s)(result));                      \
        a = left.second;                                                                           \
        b = right.second;                                                                          \
        return (bytes){first, in_order((i8s)(result))};                                            \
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
DEFINE_BINARY(equal, a == b)                 /* -1 or 0 */
DEFINE_BINARY(mean_unsigned, mean_u8(a, b))  /* rounds up */
DEFINE_BINARY(signed_as, signed_as_i8(a, b)) /* b times the sign of a, which must not be 0 */

INLINE bytes all(int value)
{
    i8s x = in_order(all_i8((int8_t)value));
    return (bytes){x, x};
}

/* Of multiples of 8 only. */
INLINE bytes eighth_unsigned(bytes x)
{
    return PAIR((u16s)x.first >> 3, (u16s)x.second >> 3);
}

/* For x and a limit that are not negative. */
INLINE bool any_above(bytes x, int limit)
{
    return any_negative_i8(all_i8((int8_t)limit) - greater_i8(x.first, x.second));
}

/* An index counts modulo 16, but a negative one gives 0. */
INLINE bytes look_up(const byte_table table, bytes index)
{
    i8s entries = in_order(table_i8(table));
    return PAIR(look_up_i8(entries, index.first), look_up_i8(entries, index.second));
}

INLINE bytes if_negative(bytes test, bytes yes, bytes no)
{
    return PAIR(if_negative_i8(test.first, yes.first, no.first),
                if_negative_i8(test.second, yes.second, no.second));
}

#endif

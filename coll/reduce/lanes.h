/* Vectors of the width that the including file chose: LANES(bytes) says how many elements of that
 * size one holds. A comparison gives a mask, all ones where it holds, even with a single lane.
 * Use a mask only for its bits: for AArch64, GCC 12 may subtract one of a single lane as +1. */
#ifndef FAB_COLL_REDUCE_LANES_H
#define FAB_COLL_REDUCE_LANES_H

#include "coll/reduce/loop.h"

#define VECTOR(type, lanes) __attribute__((vector_size(sizeof(type) * (lanes)))) type

typedef VECTOR(uint8_t, LANES(1)) u8s;
typedef VECTOR(uint16_t, LANES(2)) u16s;
typedef VECTOR(uint32_t, LANES(4)) u32s;
typedef VECTOR(uint64_t, LANES(8)) u64s;
typedef VECTOR(int8_t, LANES(1)) i8s;
typedef VECTOR(int16_t, LANES(2)) i16s;
typedef VECTOR(int32_t, LANES(4)) i32s;
typedef VECTOR(int64_t, LANES(8)) i64s;
typedef VECTOR(float, LANES(4)) f32s;
typedef VECTOR(double, LANES(8)) f64s;

/* As many elements as widen to one vector of twice their size. */
typedef VECTOR(uint8_t, LANES(2)) packed8;
typedef VECTOR(uint16_t, LANES(4)) packed16;

#define SPLAT(type, value)          ((type){0} + (value))
#define SELECT(type, mask, yes, no) (((type)(mask) & (type)(yes)) | (~(type)(mask) & (type)(no)))

/* What an instruction set must supply. The bits that packing drops from a low byte are zero. */
INLINE i16s lesser_i16(i16s a, i16s b);
INLINE u16s extend_sign8(packed8 x);
INLINE packed8 pack_low8(u16s x);
INLINE u16s join16(const packed16 *parts);
INLINE u32s unpack_high16(packed16 x);
INLINE packed16 pack_high16(u32s x);
INLINE f32s widen_f16(packed16 x);
INLINE packed16 round_f16(f32s x);

/* This rounds toward zero, and may drop what follows the first five bits of mantissa. */
enum { LAST_KEPT_BIT = 1 << 18 };
INLINE packed16 cut_to_f16(f32s x);

#endif

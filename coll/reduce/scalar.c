/* One element at a time, for any processor and for what the vector kernels leave over. */
#define LANES(bytes) 1
#define TARGET

#include "coll/reduce/table.h"

INLINE u32s unpack_low8(packed8 x)
{
    return (u32s){x[0]};
}

INLINE packed8 pack_low8(u32s x)
{
    return (packed8){(uint8_t)x[0]};
}

INLINE u32s unpack_high16(packed16 x)
{
    return (u32s){x[0]} << 16;
}

INLINE packed16 pack_high16(u32s x)
{
    return (packed16){(uint16_t)(x[0] >> 16)};
}

INLINE f32s widen_f16(packed16 x)
{
    return widen_minifloat((u32s){x[0]}, F16);
}

INLINE packed16 round_f16(f32s x)
{
    return (packed16){(uint16_t)narrow_minifloat(x, F16)[0]};
}

const struct fab_isa fab_isa_scalar = {"scalar", &kernels, NULL};

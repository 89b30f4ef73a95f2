noinst_LTLIBRARIES += coll/reduce/libreduce.la
coll_reduce_libreduce_la_SOURCES = \
	coll/reduce/avx2.c \
	coll/reduce/avx512.c \
	coll/reduce/bf16_split.h \
	coll/reduce/bytes.h \
	coll/reduce/float_mode.h \
	coll/reduce/floats.h \
	coll/reduce/fp8_floats.h \
	coll/reduce/fp8_logs.h \
	coll/reduce/fp8_pairs.h \
	coll/reduce/fp8_products.h \
	coll/reduce/fp8_split.h \
	coll/reduce/fp8_sums.h \
	coll/reduce/fold.c \
	coll/reduce/integer_averages.h \
	coll/reduce/isa.c \
	coll/reduce/kernel.h \
	coll/reduce/lanes.h \
	coll/reduce/loop.h \
	coll/reduce/neon.c \
	coll/reduce/plain_bytes.h \
	coll/reduce/reduction.c coll/reduce/reduction.h \
	coll/reduce/scalar.c \
	coll/reduce/table.h \
	coll/reduce/user_op.c coll/reduce/user_op.h

# A fused multiply-add rounds once where other processors round twice.
coll_reduce_libreduce_la_CFLAGS = $(AM_CFLAGS) -ffp-contract=off

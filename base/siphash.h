/* SipHash-2-4 (Aumasson and Bernstein), to prove knowledge of a secret without sending it. */
#ifndef FAB_BASE_SIPHASH_H
#define FAB_BASE_SIPHASH_H

#include <stddef.h>
#include <stdint.h>

enum { FAB_SECRET_BYTES = 16 };

uint64_t fab_siphash(const uint8_t key[FAB_SECRET_BYTES], const void *data, size_t bytes);

void fab_secret_from_text(uint8_t secret[FAB_SECRET_BYTES], const char *text);

#endif

/* What this process holds, as the kernel and the C library see it. */
#ifndef FAB_TESTS_HARDEN_USAGE_H
#define FAB_TESTS_HARDEN_USAGE_H

#include <stddef.h>

size_t usage_descriptors(void);
size_t usage_threads(void);
size_t usage_mappings(void);
size_t usage_heap_kib(void); /* allocated and not freed */
size_t usage_resident_kib(void);

#endif

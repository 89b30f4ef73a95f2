/* A launcher's PMIx events about ranks that have ended. Many launchers send none. */
#ifndef FAB_RUNTIME_BOOT_OBITUARY_H
#define FAB_RUNTIME_BOOT_OBITUARY_H

#include "runtime/os/process.h"

#include <pmix.h>

/* Never waits. The first call subscribes, so a healthy job pays nothing; a server keeps past events
 * for those who come late. `size` is that of the job, and the same in every call. */
struct fab_process_fate fab_obituary_find(const pmix_proc_t *process, uint32_t size);

#endif

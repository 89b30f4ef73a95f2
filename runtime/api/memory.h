/* Memory that the user has registered, or has had allocated. */
#ifndef FAB_RUNTIME_API_MEMORY_H
#define FAB_RUNTIME_API_MEMORY_H

#include "runtime/engine/engine.h"

/* Needs the lock, and no request may be running. */
void fab_mem_free_all(struct fab_engine *engine);

#endif

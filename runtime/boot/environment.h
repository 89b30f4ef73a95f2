/* What a process's variables say about the job that it is in. Blank ones count as unset. */
#ifndef FAB_RUNTIME_BOOT_ENVIRONMENT_H
#define FAB_RUNTIME_BOOT_ENVIRONMENT_H

#include "base/status.h"

enum { FAB_HOST_NAME_MAX = 256 };

struct fab_torch_variables {
    int rank, size;
    bool one_host;
    bool agent_store; /* torchrun's agent serves the port, perhaps on another host */
    char host[FAB_HOST_NAME_MAX];
    uint16_t port;
};

bool fab_environment_has_pmix(void);

/* Whether RANK and WORLD_SIZE are both set. Reading fails if they, or the address that a job of
 * several ranks needs, are not right. */
bool fab_environment_has_torch(void);
fab_status fab_environment_read_torch(struct fab_torch_variables *torch);

/* Whether RANK or WORLD_SIZE is set to something else. */
bool fab_environment_torch_differs(int rank, int size);

/* Fails, with the fix, if some launcher has made this process one of several tasks. */
fab_status fab_environment_expect_alone(void);

#endif

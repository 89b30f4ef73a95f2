/* What each bootstrap provides. Its own struct starts with a struct fab_boot. */
#ifndef FAB_RUNTIME_BOOT_OPS_H
#define FAB_RUNTIME_BOOT_OPS_H

#include "runtime/boot/boot.h"

struct fab_boot_ops {
    fab_status (*publish)(struct fab_boot *boot, const void *card, size_t bytes);
    fab_status (*broadcast)(struct fab_boot *boot, void *buffer, size_t bytes);
    fab_status (*lookup)(struct fab_boot *boot, int rank, void *card, size_t bytes);
    void (*close)(struct fab_boot *boot);          /* releases all but the struct itself */
    struct fab_process_fate (*ask_fate)(int rank); /* may be NULL */
};

fab_status fab_boot_open_callback(const struct fab_boot_callback *callback, struct fab_boot **boot);
fab_status fab_boot_open_alone(struct fab_boot **boot);
fab_status fab_boot_open_pmix(const struct fab_settings *settings, struct fab_boot **boot);
fab_status fab_boot_open_torch(const struct fab_settings *settings, struct fab_boot **boot);

#endif

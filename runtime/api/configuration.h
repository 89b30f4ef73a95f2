/* A configuration: what the program says over what the environment does. */
#ifndef FAB_RUNTIME_API_CONFIGURATION_H
#define FAB_RUNTIME_API_CONFIGURATION_H

#include "runtime/boot/boot.h"

/* The environment's settings, then those of `config`, which may be NULL. */
fab_status fab_config_resolve(const fab_config *config, struct fab_settings *settings,
                              struct fab_boot_callback *callback);

#endif

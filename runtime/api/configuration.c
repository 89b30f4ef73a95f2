#include "runtime/api/configuration.h"

#include "base/list.h"

#include <stdlib.h>
#include <string.h>

struct override {
    struct fab_list node;
    const char *value; /* follows the key */
    char key[];
};

struct fab_config {
    struct fab_list overrides;
    struct fab_boot_callback callback;
};

fab_status fab_config_create(fab_config **config)
{
    if (!config)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "fab_config_create: the pointer for the configuration is null");
    *config = calloc(1, sizeof **config);
    if (!*config)
        return fab_fail_memory("a configuration");
    fab_list_init(&(*config)->overrides);
    return FAB_OK;
}

void fab_config_free(fab_config *config)
{
    if (!config)
        return;
    fab_list_each_safe (node, &config->overrides)
        free(fab_container_of(node, struct override, node));
    free(config);
}

fab_status fab_config_set(fab_config *config, const char *key, const char *value)
{
    if (!config || !key || !value)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_config_set: the %s is null",
                        !config ? "configuration"
                        : !key  ? "key"
                                : "value");
    struct fab_settings trial;
    FAB_TRY(fab_settings_set(&trial, key, value));

    size_t key_bytes = strlen(key) + 1, value_bytes = strlen(value) + 1;
    struct override *override = malloc(sizeof *override + key_bytes + value_bytes);
    if (!override)
        return fab_fail_memory("a setting");
    override->value = memcpy(mempcpy(override->key, key, key_bytes), value, value_bytes);
    fab_list_append(&config->overrides, &override->node);
    return FAB_OK;
}

fab_status fab_config_set_bootstrap(fab_config *config, int rank, int size,
                                    fab_bootstrap_fn *allgather, void *context)
{
    if (!config || !allgather)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_config_set_bootstrap: the %s is null",
                        config ? "callback" : "configuration");
    if (size < 1 || size > FAB_RANKS_MAX || rank < 0 || rank >= size)
        return fab_fail(
            FAB_ERR_ARGUMENT,
            "fab_config_set_bootstrap: there is no rank %d in a job of size %d (the limit is %d)",
            rank, size, FAB_RANKS_MAX);
    config->callback = (struct fab_boot_callback){allgather, context, rank, size};
    return FAB_OK;
}

fab_status fab_config_resolve(const fab_config *config, struct fab_settings *settings,
                              struct fab_boot_callback *callback)
{
    *callback = config ? config->callback : (struct fab_boot_callback){0};
    FAB_TRY(fab_settings_load(settings));
    if (!config)
        return FAB_OK;
    fab_list_each (node, &config->overrides) {
        const struct override *override = fab_container_of(node, struct override, node);
        FAB_TRY(fab_settings_set(settings, override->key, override->value));
    }
    return FAB_OK;
}

/* What all verbs objects share: pinned memory, the order of their ends, and calls that fail. */
#include "tests/fake/device/parts.h"

int fake_sabotaged(struct fake_host *host, const char *call)
{
    struct fake_sabotage *sabotage = &host->sabotage;
    bool meant = sabotage->call ? strcmp(sabotage->call, call) == 0 : strcmp(call, "ibv_poll_cq");
    if (sabotage->times == 0 || !meant || sabotage->passed++ < sabotage->spared)
        return 0;
    sabotage->times--;
    sabotage->struck = call;
    return errno = sabotage->error ? sabotage->error : EIO;
}

int fake_fails(struct ibv_context *context, const char *call)
{
    struct fake_context *fake = FAKE(context, context);
    return fake->dead ? errno = EIO : fake_sabotaged(fake->device->host, call);
}

void *fake_object_create(struct fake_context *context, const char *kind, size_t bytes,
                         size_t pinned)
{
    struct fake_host *host = context->device->host;
    if (host->pinned + pinned > host->memlock) {
        errno = ENOMEM;
        return NULL;
    }
    host->pinned += pinned;
    host->most_pinned = fab_max(host->most_pinned, host->pinned);

    struct fake_object *object = fake_allocate(bytes);
    *object = (struct fake_object){.kind = kind, .context = context, .pinned = pinned};
    fab_list_append(&host->fabric->objects, &object->node);
    fake_object_need(object, &context->object);
    return object;
}

void fake_object_need(struct fake_object *object, struct fake_object *needed)
{
    /* Whatever an object needs keeps the context alive in its turn. */
    int place = 0;
    while (object->needs[place] && object->needs[place] != &object->context->object)
        place++;
    if (object->needs[place])
        object->needs[place]->dependants--;
    object->needs[place] = needed;
    needed->dependants++;
}

int fake_object_destroy(struct fake_object *object)
{
    struct fake_fabric *fabric = object->context->device->host->fabric;
    if (object->dependants > 0) {
        fake_violate(fabric, "a %s is destroyed while it is in use", object->kind);
        return errno = EBUSY;
    }
    if (object->unacknowledged > 0)
        fake_violate(fabric, "destroying a %s would wait for ever: an event is not acknowledged",
                     object->kind);
    fake_object_free(object);
    return 0;
}

void fake_object_free(struct fake_object *object)
{
    fake_events_forget(&object->context->events, object);
    if (object->release)
        object->release(object);
    for (int i = 0; i < FAKE_NEEDS_MAX && object->needs[i]; i++)
        object->needs[i]->dependants--;
    object->context->device->host->pinned -= object->pinned;
    fab_list_remove(&object->node);
    free(object);
}

void fake_free_all(struct fab_list *list)
{
    fab_list_each_safe (node, list)
        free(node);
    fab_list_init(list);
}

/* Protection domains and registered memory. */
#include "tests/fake/device/parts.h"

#undef ibv_reg_mr

enum { REMOTE_KEY = 1 << 30 };

struct fake_mr {
    struct fake_object object;
    struct ibv_mr verbs;
    struct fab_list in_domain;
    uint64_t iova;
    unsigned access;
    bool stale; /* an adapter would go on using the pages that were unmapped */
};

enum ibv_fork_status ibv_is_fork_initialized(void)
{
    FAKE_LOCK(fake_this_host()->fabric);
    return fake_this_host()->fork_status;
}

int ibv_fork_init(void)
{
    struct fake_host *host = fake_this_host();
    FAKE_LOCK(host->fabric);
    if (host->fork_status != IBV_FORK_DISABLED)
        return 0;
    if (host->registrations_made > 0)
        return EINVAL;
    host->fork_status = IBV_FORK_ENABLED;
    return 0;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
    struct fake_context *fake = FAKE(context, context);
    FAKE_LOCK(fake->device->host->fabric);
    if (fake_fails(context, __func__))
        return NULL;
    struct fake_pd *pd = fake_object_create(fake, "protection domain", sizeof *pd, 0);
    if (!pd)
        return NULL;
    pd->verbs.context = context;
    fab_list_init(&pd->regions);
    return &pd->verbs;
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
    FAKE_LOCK(FAKE_FABRIC(pd));
    return fake_object_destroy(&FAKE(pd, pd)->object);
}

static void release(struct fake_object *object)
{
    fab_list_remove(&((struct fake_mr *)object)->in_domain);
    object->context->device->host->registrations--;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
                                unsigned int access)
{
    struct fake_device *device = FAKE_DEVICE(pd);
    FAKE_LOCK(device->host->fabric);
    if (device->host->fork_status == IBV_FORK_DISABLED)
        fake_violate(locked, "memory is registered before ibv_fork_init");
    if ((access & IBV_ACCESS_REMOTE_WRITE) && !(access & IBV_ACCESS_LOCAL_WRITE)) {
        fake_violate(locked, "remote write access needs local write access");
        return NULL;
    }
    if (length == 0 || length > device->facts.max_mr_size) {
        errno = EINVAL;
        return NULL;
    }
    if (fake_fails(pd->context, "ibv_reg_mr"))
        return NULL;
    struct fake_mr *mr =
        fake_object_create(FAKE(context, pd->context), "memory region", sizeof *mr,
                           fab_round_up((uintptr_t)addr % FAKE_PAGE + length, FAKE_PAGE));
    if (!mr)
        return NULL;
    uint32_t key = ++locked->keys_made;
    mr->verbs = (struct ibv_mr){pd->context, pd, addr, length, 0, key, key | REMOTE_KEY};
    mr->iova = iova;
    mr->access = access;
    mr->object.release = release;
    fake_object_need(&mr->object, &FAKE(pd, pd)->object);
    fab_list_append(&FAKE(pd, pd)->regions, &mr->in_domain);
    device->host->registrations++;
    device->host->registrations_made++;
    return &mr->verbs;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
    return ibv_reg_mr_iova2(pd, addr, length, (uintptr_t)addr, access);
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
    FAKE_LOCK(FAKE_FABRIC(mr));
    return fake_object_destroy(&FAKE(mr, mr)->object);
}

void *fake_memory_find(struct ibv_pd *pd, uint32_t key, uint64_t address, size_t bytes,
                       unsigned access, const char **reason)
{
    *reason = "its key is not one of the protection domain's";
    fab_list_each (node, &FAKE(pd, pd)->regions) {
        const struct fake_mr *mr = fab_container_of(node, struct fake_mr, in_domain);
        if (key != (access & IBV_ACCESS_REMOTE_WRITE ? mr->verbs.rkey : mr->verbs.lkey))
            continue;
        uint64_t offset = address - mr->iova;
        if (offset > mr->verbs.length || bytes > mr->verbs.length - offset)
            *reason = "it is out of the region's bounds";
        else if (access & ~mr->access)
            *reason = "the region does not allow that access";
        else if (mr->stale)
            *reason = "the region was unmapped after it was registered";
        else
            return (char *)mr->verbs.addr + offset;
    }
    return NULL;
}

static size_t overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    uintptr_t start = fab_max((uintptr_t)a, (uintptr_t)b);
    return fab_max(fab_min((uintptr_t)a + a_bytes, (uintptr_t)b + b_bytes), start) - start;
}

void fake_memory_read(struct fake_host *host, void *into, const void *memory, size_t bytes)
{
    host->watch.read += overlap(memory, bytes, host->watch.base, host->watch.bytes);
    memcpy(into, memory, bytes);
}

void fake_memory_write(struct fake_host *host, void *memory, const void *from, size_t bytes)
{
    size_t watched = overlap(memory, bytes, host->watch.base, host->watch.bytes);
    if (watched && host->watch.sealed)
        fake_violate(host->fabric, "%zu bytes are written to sealed memory on %s", watched,
                     host->name);
    host->watch.written += watched;
    memcpy(memory, from, bytes);
}

void fake_note_unmapped(struct fake_host *host, const void *base, size_t bytes)
{
    FAKE_LOCK(host->fabric);
    if (overlap(base, bytes, host->watch.base, host->watch.bytes))
        host->watch.sealed = false;
    fab_list_each (node, &host->fabric->objects) {
        struct fake_mr *mr = fab_container_of(node, struct fake_mr, object.node);
        if (mr->object.release == release && overlap(mr->verbs.addr, mr->verbs.length, base, bytes))
            mr->stale = true;
    }
}

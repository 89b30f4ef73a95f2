#include "runtime/api/memory.h"

#include "runtime/api/buffers.h"
#include "runtime/api/submit.h"

#include <stdlib.h>

struct fab_mem {
    struct fab_region region;
    struct fab_engine *engine;
    bool allocated;
};

static fab_status check_arguments(const fab_comm *comm, fab_mem **mem)
{
    if (!mem)
        return fab_fail(FAB_ERR_ARGUMENT, "the pointer for the handle is null");
    *mem = NULL;
    return comm ? FAB_OK : fab_fail(FAB_ERR_ARGUMENT, "the communicator is null");
}

static fab_status create(fab_comm *comm, void *address, size_t bytes, bool allocated, fab_mem **mem)
{
    struct fab_engine *engine = comm->engine;
    fab_mem *created = malloc(sizeof *created);
    if (!created)
        return fab_fail_memory("a memory handle");
    fab_lock(&engine->net.lock);
    if (allocated)
        address = fab_commons_allocate(&engine->commons, bytes);
    if (address || !allocated) {
        *created =
            (fab_mem){{.base = address, .bytes = bytes, .writable = true}, engine, allocated};
        fab_list_append(&engine->net.regions, &created->region.node);
        *mem = created;
    }
    fab_unlock(&engine->net.lock);
    if (*mem)
        return FAB_OK;
    free(created);
    return fab_fail(FAB_ERR_MEMORY, "there is no memory for a buffer of %zu bytes", bytes);
}

static fab_status enlist(fab_comm *comm, const fab_mem_desc *desc, fab_mem **mem)
{
    size_t bytes;
    FAB_TRY(check_arguments(comm, mem));
    if (!desc)
        return fab_fail(FAB_ERR_ARGUMENT, "the description is null");
    FAB_TRY(fab_struct_check(desc, desc->size, sizeof *desc, "description", "FAB_MEM_DESC_INIT"));
    if (desc->kind != FAB_MEM_HOST)
        return fab_fail(FAB_ERR_ARGUMENT, "%d is not a known kind of memory", (int)desc->kind);
    FAB_TRY(fab_buffer_check("memory", desc->address, desc->bytes, FAB_U8, &bytes));
    return create(comm, desc->address, bytes, false, mem);
}

fab_status fab_mem_register(fab_comm *comm, const fab_mem_desc *desc, fab_mem **mem)
{
    return fab_refused_by(__func__, enlist(comm, desc, mem));
}

fab_status fab_mem_alloc(fab_comm *comm, size_t bytes, fab_mem **mem)
{
    FAB_TRY(fab_refused_by(__func__, check_arguments(comm, mem)));
    return create(comm, NULL, fab_max(bytes, 1), true, mem);
}

void *fab_mem_address(const fab_mem *mem)
{
    return mem ? mem->region.base : NULL;
}

static void destroy(fab_mem *mem)
{
    fab_region_withdraw(&mem->region);
    if (mem->allocated)
        fab_commons_free(&mem->engine->commons, mem->region.base, mem->region.bytes);
    free(mem);
}

fab_status fab_mem_free(fab_mem *mem)
{
    if (!mem)
        return FAB_OK;
    struct fab_lock *lock = &mem->engine->net.lock;
    fab_lock(lock);
    destroy(mem);
    fab_unlock(lock);
    return FAB_OK;
}

void fab_mem_free_all(struct fab_engine *engine)
{
    fab_list_each_safe (node, &engine->net.regions)
        destroy(fab_container_of(node, fab_mem, region.node));
}

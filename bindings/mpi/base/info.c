#include "bindings/mpi/base/info.h"

#include <errno.h>
#include <stdio.h>

struct mpi_info_entry {
    struct mpi_info_entry *next;
    char *value; /* follows the key */
    char key[];
};

static struct mpi_info no_hints, environment;

static int get(MPI_Info handle, struct mpi_info **info)
{
    *info = handle == MPI_INFO_ENV ? &environment : mpi_object_at(handle, KIND_INFO);
    return *info ? MPI_SUCCESS : mpi_fail(MPI_ERR_INFO, "the info object is null or not valid");
}

int mpi_info_get_hints(MPI_Info handle, struct mpi_info **info)
{
    *info = &no_hints;
    return handle == MPI_INFO_NULL ? MPI_SUCCESS : get(handle, info);
}

/* The link to the key's entry, or the null one at the end. */
static struct mpi_info_entry **link_to(const struct mpi_info *info, const char *key)
{
    struct mpi_info_entry **link = (struct mpi_info_entry **)&info->entries;
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link;
}

const char *mpi_info_find(const struct mpi_info *info, const char *key)
{
    const struct mpi_info_entry *entry = *link_to(info, key);
    return entry ? entry->value : NULL;
}

int mpi_info_set(struct mpi_info *info, const char *key, const char *value)
{
    size_t key_bytes = strlen(key) + 1, value_bytes = strlen(value) + 1;
    struct mpi_info_entry *entry = malloc(sizeof *entry + key_bytes + value_bytes);
    if (!entry)
        return mpi_fail_memory("an info entry");
    memcpy(entry->key, key, key_bytes);
    entry->value = memcpy(entry->key + key_bytes, value, value_bytes);
    struct mpi_info_entry **link = link_to(info, key);
    entry->next = *link ? (*link)->next : NULL;
    free(*link);
    *link = entry;
    return MPI_SUCCESS;
}

int mpi_info_merge(struct mpi_info *into, const struct mpi_info *from, const char *prefix)
{
    for (const struct mpi_info_entry *entry = from->entries; entry; entry = entry->next)
        if (strncmp(entry->key, prefix, strlen(prefix)) == 0)
            TRY(mpi_info_set(into, entry->key, entry->value));
    return MPI_SUCCESS;
}

void mpi_info_clear(struct mpi_info *info)
{
    for (struct mpi_info_entry *entry; (entry = info->entries); free(entry))
        info->entries = entry->next;
}

static void destroy(struct mpi_info *info)
{
    mpi_info_clear(info);
    mpi_object_free(&info->object);
}

int mpi_info_copy(const struct mpi_info *info, MPI_Info *copy)
{
    struct mpi_info *made = malloc(sizeof *made);
    if (!made)
        return mpi_fail_memory("an info object");
    *made = (struct mpi_info){NEW_OBJECT(KIND_INFO), NULL};
    int error = mpi_info_merge(made, info, "");
    if (error)
        destroy(made);
    else
        *copy = (MPI_Info)made;
    return error;
}

static int describe_process(struct mpi_info *info)
{
    char command[MPI_MAX_INFO_VAL];
    mpi_copy_text(command, sizeof command, program_invocation_name);
    return mpi_info_set(info, "command", command);
}

int mpi_info_describe_job(int ranks)
{
    char number[16];
    snprintf(number, sizeof number, "%d", ranks);
    TRY(describe_process(&environment));
    return mpi_info_set(&environment, "maxprocs", number);
}

static int get_with_key(MPI_Info handle, const char *key, struct mpi_info **info)
{
    TRY(get(handle, info));
    if (!key || !*key || strlen(key) >= MPI_MAX_INFO_KEY)
        return mpi_fail(MPI_ERR_INFO_KEY, "a key must have 1 to %d characters",
                        MPI_MAX_INFO_KEY - 1);
    return MPI_SUCCESS;
}

static int look_up(MPI_Info handle, const char *key, int *flag, const char **value)
{
    struct mpi_info *info;
    TRY(get_with_key(handle, key, &info));
    TRY(GIVEN(flag));
    *value = mpi_info_find(info, key);
    *flag = *value != NULL;
    return MPI_SUCCESS;
}

FUNCTION(Info_create, MPI_Info *info)
{
    ENSURE(GIVEN(info));
    return RAISE(mpi_info_copy(&no_hints, info));
}

FUNCTION(Info_create_env, int argc, char *argv[], MPI_Info *info)
{
    (void)argc, (void)argv;
    ENSURE(GIVEN(info));
    ENSURE(mpi_info_copy(&no_hints, info));
    return RAISE(describe_process((struct mpi_info *)*info));
}

FUNCTION(Info_dup, MPI_Info info, MPI_Info *newinfo)
{
    struct mpi_info *self;
    ENSURE(get(info, &self));
    ENSURE(GIVEN(newinfo));
    return RAISE(mpi_info_copy(self, newinfo));
}

FUNCTION(Info_free, MPI_Info *info)
{
    struct mpi_info *self;
    ENSURE(GIVEN(info));
    ENSURE(get(*info, &self));
    if (self == &environment)
        return RAISE(mpi_fail(MPI_ERR_INFO, "MPI_INFO_ENV cannot be freed"));
    destroy(self);
    *info = MPI_INFO_NULL;
    return MPI_SUCCESS;
}

FUNCTION(Info_set, MPI_Info info, const char *key, const char *value)
{
    struct mpi_info *self;
    ENSURE(get_with_key(info, key, &self));
    if (!value || strlen(value) > MPI_MAX_INFO_VAL)
        return RAISE(
            mpi_fail(MPI_ERR_INFO_VALUE, "the value is null, or longer than %d", MPI_MAX_INFO_VAL));
    return RAISE(mpi_info_set(self, key, value));
}

FUNCTION(Info_delete, MPI_Info info, const char *key)
{
    struct mpi_info *self;
    ENSURE(get_with_key(info, key, &self));
    struct mpi_info_entry **link = link_to(self, key), *entry = *link;
    if (!entry)
        return RAISE(mpi_fail(MPI_ERR_INFO_NOKEY, "the key '%s' is not set", key));
    *link = entry->next;
    free(entry);
    return MPI_SUCCESS;
}

FUNCTION(Info_get, MPI_Info info, const char *key, int valuelen, char *value, int *flag)
{
    const char *found;
    ENSURE(look_up(info, key, flag, &found));
    ENSURE(NOT_NEGATIVE(MPI_ERR_ARG, valuelen));
    ENSURE(GIVEN(value));
    if (found)
        mpi_copy_text(value, (size_t)valuelen + 1, found);
    return MPI_SUCCESS;
}

FUNCTION(Info_get_string, MPI_Info info, const char *key, int *buflen, char *value, int *flag)
{
    const char *found;
    ENSURE(look_up(info, key, flag, &found));
    ENSURE(GIVEN(buflen));
    ENSURE(NOT_NEGATIVE(MPI_ERR_ARG, *buflen));
    if (found && *buflen > 0) {
        ENSURE(GIVEN(value));
        mpi_copy_text(value, *buflen, found);
    }
    if (found)
        *buflen = (int)strlen(found) + 1;
    return MPI_SUCCESS;
}

FUNCTION(Info_get_valuelen, MPI_Info info, const char *key, int *valuelen, int *flag)
{
    const char *found;
    ENSURE(look_up(info, key, flag, &found));
    ENSURE(GIVEN(valuelen));
    if (found)
        *valuelen = (int)strlen(found);
    return MPI_SUCCESS;
}

FUNCTION(Info_get_nkeys, MPI_Info info, int *nkeys)
{
    struct mpi_info *self;
    ENSURE(get(info, &self));
    ENSURE(GIVEN(nkeys));
    *nkeys = 0;
    for (const struct mpi_info_entry *entry = self->entries; entry; entry = entry->next)
        ++*nkeys;
    return MPI_SUCCESS;
}

FUNCTION(Info_get_nthkey, MPI_Info info, int n, char *key)
{
    struct mpi_info *self;
    ENSURE(get(info, &self));
    ENSURE(GIVEN(key));
    const struct mpi_info_entry *entry = self->entries;
    for (int i = 0; entry && i != n; i++)
        entry = entry->next;
    if (!entry)
        return RAISE(mpi_fail(MPI_ERR_ARG, "there is no key number %d", n));
    mpi_copy_text(key, MPI_MAX_INFO_KEY, entry->key);
    return MPI_SUCCESS;
}

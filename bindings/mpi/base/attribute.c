#include "bindings/mpi/base/attribute.h"

enum { FIRST_KEYVAL = 1024 };

/* It outlives its freeing for as long as attributes have it. */
struct key {
    enum mpi_kind kind;
    int keyval, references;
    bool freed;
    MPI_Comm_copy_attr_function *copy_of_comm;
    MPI_Comm_delete_attr_function *delete_of_comm;
    MPI_Type_copy_attr_function *copy_of_type;
    MPI_Type_delete_attr_function *delete_of_type;
    void *state;
};

struct mpi_attribute {
    struct mpi_attribute *next;
    struct key *key;
    void *value;
};

static struct mpi_table keys;

/* The caller releases it. */
static int take_key(enum mpi_kind kind, int keyval, struct key **key)
{
    mpi_lock();
    *key = mpi_table_get(&keys, (int64_t)keyval - FIRST_KEYVAL);
    bool fits = *key && (*key)->kind == kind;
    if (fits)
        (*key)->references++;
    mpi_unlock();
    return fits ? MPI_SUCCESS
                : mpi_fail(MPI_ERR_KEYVAL, "%d is no key that the program made for %s", keyval,
                           kind == KIND_COMM ? "communicators" : "datatypes");
}

static void release_key(struct key *key)
{
    mpi_lock();
    if (--key->references == 0) {
        mpi_table_remove(&keys, key->keyval - FIRST_KEYVAL);
        free(key);
    }
    mpi_unlock();
}

static int check_callback(int code, const char *name, const struct key *key)
{
    return code ? mpi_fail(code, "the %s function of key %d failed", name, key->keyval) : code;
}

/* Needs the lock. */
static struct mpi_attribute **link_to(struct mpi_attributes *attributes, int keyval)
{
    struct mpi_attribute **link = &attributes->list;
    while (*link && (*link)->key->keyval != keyval)
        link = &(*link)->next;
    return link;
}

static bool find(struct mpi_attributes *attributes, int keyval, void **value)
{
    mpi_lock();
    const struct mpi_attribute *attribute = *link_to(attributes, keyval);
    if (attribute)
        *value = attribute->value;
    mpi_unlock();
    return attribute != NULL;
}

/* The callback may use the owner's attributes, so this one stays until it has returned. */
static int erase(struct mpi_attributes *attributes, const struct key *key)
{
    void *value, *owner = attributes->owner;
    if (!find(attributes, key->keyval, &value))
        return MPI_SUCCESS;
    if (key->delete_of_comm)
        TRY(check_callback(key->delete_of_comm(owner, key->keyval, value, key->state), "delete",
                           key));
    if (key->delete_of_type)
        TRY(check_callback(key->delete_of_type(owner, key->keyval, value, key->state), "delete",
                           key));

    mpi_lock();
    struct mpi_attribute **link = link_to(attributes, key->keyval), *attribute = *link;
    if (attribute) {
        *link = attribute->next;
        attribute->key->references--; /* the caller holds another */
    }
    mpi_unlock();
    free(attribute);
    return MPI_SUCCESS;
}

static int insert(struct mpi_attribute **link, struct key *key, void *value)
{
    struct mpi_attribute *attribute = malloc(sizeof *attribute);
    if (!attribute)
        return mpi_fail_memory("an attribute");
    mpi_lock();
    *attribute = (struct mpi_attribute){*link, key, value};
    *link = attribute;
    key->references++;
    mpi_unlock();
    return MPI_SUCCESS;
}

int mpi_attribute_set(struct mpi_attributes *attributes, int keyval, void *value)
{
    struct key *key;
    TRY(take_key(attributes->kind, keyval, &key));
    int error = erase(attributes, key);
    if (!error)
        error = insert(&attributes->list, key, value);
    release_key(key);
    return error;
}

int mpi_attribute_get(struct mpi_attributes *attributes, int keyval, void **value, int *flag)
{
    struct key *key;
    TRY(GIVEN(value));
    TRY(GIVEN(flag));
    TRY(take_key(attributes->kind, keyval, &key));
    *flag = find(attributes, keyval, value);
    release_key(key);
    return MPI_SUCCESS;
}

int mpi_attribute_delete(struct mpi_attributes *attributes, int keyval)
{
    struct key *key;
    TRY(take_key(attributes->kind, keyval, &key));
    int error = erase(attributes, key);
    release_key(key);
    return error;
}

int mpi_attributes_copy(const struct mpi_attributes *from, struct mpi_attributes *into)
{
    struct mpi_attribute **end = &into->list;
    for (const struct mpi_attribute *old = from->list; old; old = old->next) {
        struct key *key = old->key;
        void *value = old->value;
        int error = MPI_SUCCESS,
            kept = key->copy_of_comm == MPI_COMM_DUP_FN || key->copy_of_type == MPI_TYPE_DUP_FN;
        if (!kept && key->copy_of_comm)
            error = key->copy_of_comm(from->owner, key->keyval, key->state, value, &value, &kept);
        else if (!kept && key->copy_of_type)
            error = key->copy_of_type(from->owner, key->keyval, key->state, value, &value, &kept);
        TRY(check_callback(error, "copy", key));
        if (kept) {
            TRY(insert(end, key, value));
            end = &(*end)->next;
        }
    }
    return MPI_SUCCESS;
}

int mpi_attributes_clear(struct mpi_attributes *attributes)
{
    while (attributes->list)
        TRY(mpi_attribute_delete(attributes, attributes->list->key->keyval));
    return MPI_SUCCESS;
}

/* ---- Keys ---- */

static int create_key(struct key draft, int *keyval)
{
    TRY(GIVEN(keyval));
    struct key *key = malloc(sizeof *key);
    mpi_lock();
    int index = key ? mpi_table_add(&keys, key) : -1;
    if (index >= 0) {
        *key = draft;
        key->keyval = *keyval = FIRST_KEYVAL + index;
        key->references = 1;
    }
    mpi_unlock();
    if (index >= 0)
        return MPI_SUCCESS;
    free(key);
    return mpi_fail_memory("an attribute key");
}

static int free_key(enum mpi_kind kind, int *keyval)
{
    struct key *key;
    TRY(GIVEN(keyval));
    TRY(take_key(kind, *keyval, &key));
    mpi_lock();
    key->references -= !key->freed;
    key->freed = true;
    mpi_unlock();
    release_key(key);
    *keyval = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

#define KEY_FUNCTIONS(create, free, Kind, KIND, kind)                                              \
    FUNCTION(create, MPI_##Kind##_copy_attr_function *copy_fn,                                     \
             MPI_##Kind##_delete_attr_function *delete_fn, int *keyval, void *extra_state)         \
    {                                                                                              \
        struct key draft = {KIND, .copy_of_##kind = copy_fn, .delete_of_##kind = delete_fn,        \
                            .state = extra_state};                                                 \
        return RAISE(create_key(draft, keyval));                                                   \
    }                                                                                              \
    FUNCTION(free, int *keyval)                                                                    \
    {                                                                                              \
        return RAISE(free_key(KIND, keyval));                                                      \
    }

KEY_FUNCTIONS(Comm_create_keyval, Comm_free_keyval, Comm, KIND_COMM, comm)
KEY_FUNCTIONS(Keyval_create, Keyval_free, Comm, KIND_COMM, comm)
KEY_FUNCTIONS(Type_create_keyval, Type_free_keyval, Type, KIND_TYPE, type)

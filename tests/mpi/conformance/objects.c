/* Attributes, names, info objects and errors. */
#include "tests/mpi/conformance/report.h"

static int copy_value(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)key;
    note("copying %s for %s", (char *)value, (char *)state);
    *(char **)copy = (char *)value + 1;
    *flag = true;
    return MPI_SUCCESS;
}

static int delete_value(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key;
    note("deleting %s for %s", (char *)value, (char *)state);
    return MPI_SUCCESS;
}

static void check_attributes(void)
{
    MPI_Comm comm, copy;
    MPI_Datatype type;
    int keys[3], flag, length;
    char *value, name[MPI_MAX_OBJECT_NAME];
    MPI_Comm_create_keyval(copy_value, delete_value, &keys[0], "a library");
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keys[1], NULL);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keys[2], NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_attr(comm, keys[0], "first");
    for (int i = 0; i < LENGTH(keys); i++)
        MPI_Comm_set_attr(comm, keys[i], "second");
    MPI_Comm_set_name(comm, " mine");
    MPI_Comm_dup(comm, &copy);
    for (int i = 0; i < LENGTH(keys); i++) {
        MPI_Comm_get_attr(copy, keys[i], &value, &flag);
        note("key %d gives %s", i, flag ? value : "nothing");
        MPI_Comm_free_keyval(&keys[i]);
    }
    MPI_Comm_get_name(comm, name, &length);
    note("'%s' of %d", name, length);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&copy);

    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, keys, NULL);
    MPI_Type_set_attr(MPI_FLOAT, keys[0], "on a type");
    MPI_Type_dup(MPI_FLOAT, &type);
    MPI_Type_delete_attr(MPI_FLOAT, keys[0]);
    MPI_Type_get_attr(type, keys[0], &value, &flag);
    MPI_Type_get_name(MPI_DOUBLE_INT, name, &length);
    note("%s, and %s", flag ? value : "nothing", name);
    MPI_Type_free(&type);
    MPI_Type_free_keyval(keys);
}

static void check_info(void)
{
    MPI_Info info, copy;
    char key[MPI_MAX_INFO_KEY + 1], value[8];
    int count, flag, length;
    MPI_Info_create(&info);
    MPI_Info_set(info, "one", "1");
    MPI_Info_set(info, "two", "2");
    MPI_Info_set(info, "three", "3");
    MPI_Info_set(info, "one", "again");
    MPI_Info_delete(info, "two");
    MPI_Info_dup(info, &copy);
    MPI_Info_free(&info);
    MPI_Info_get_nkeys(copy, &count);
    for (int i = 0; i < count; i++) {
        MPI_Info_get_nthkey(copy, i, key);
        MPI_Info_get_valuelen(copy, key, &length, &flag);
        MPI_Info_get(copy, key, sizeof value - 1, value, &flag);
        note("%s is %s, of %d", key, value, length);
    }
    MPI_Info_get(copy, "two", 1, value, &flag);
    note("deleted: %d", !flag);
    MPI_Info_free(&copy);
}

static int handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    handled++;
}

static void note_class(const char *call, int code, int expected)
{
    int class;
    MPI_Error_class(code, &class);
    note("%s: %s class, %d handled", call, class == expected ? "its" : "another", handled);
}

#define REFUSED(call, class) note_class(#class, call, MPI_ERR_##class)

static void check_errors(void)
{
    MPI_Comm parent, comm;
    MPI_Errhandler handler;
    MPI_Datatype loose;
    float in = 0, out;
    int class, code, length;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Errhandler_free(&handler);
    MPI_Comm_split(parent, 0, 0, &comm);
    MPI_Comm_free(&parent);
    MPI_Type_contiguous(1, MPI_FLOAT, &loose);

    REFUSED(MPI_Send(&in, 1, MPI_FLOAT, size, 0, comm), RANK);
    REFUSED(MPI_Send(&in, 1, MPI_FLOAT, 0, -7, comm), TAG);
    REFUSED(MPI_Send(&in, -1, MPI_FLOAT, 0, 0, comm), COUNT);
    REFUSED(MPI_Send(&in, 1, loose, 0, 0, comm), TYPE);
    REFUSED(MPI_Send(&in, 1, MPI_DATATYPE_NULL, 0, 0, comm), TYPE);
    REFUSED(MPI_Send(NULL, 1, MPI_FLOAT, 0, 0, comm), BUFFER);
    REFUSED(MPI_Bcast(&in, 1, MPI_FLOAT, size, comm), ROOT);
    REFUSED(MPI_Allreduce(&in, &out, 1, MPI_FLOAT, MPI_BAND, comm), OP);
    REFUSED(MPI_Allreduce(&in, &out, 1, MPI_FLOAT, MPI_OP_NULL, comm), OP);
    REFUSED(MPI_Cartdim_get(comm, &length), TOPOLOGY);
    MPI_Type_free(&loose);

    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    MPI_Add_error_string(code, "of our own");
    MPI_Error_string(code, text, &length);
    MPI_Comm_call_errhandler(comm, code);
    note_class(text, code, class);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

void check_objects(void)
{
    check_attributes();
    check_info();
    check_errors();
}

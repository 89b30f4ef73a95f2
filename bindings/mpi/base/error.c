/* A failure's code is its class. Its cause is kept by the thread, until the next failure. */
#include "bindings/mpi/base/error.h"

#include "bindings/mpi/base/object.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_ADDED_CODE = MPI_ERR_LASTCODE + 1 };

struct added_code {
    int class, codes; /* a class is its own class, and counts the other codes in it */
    char text[MPI_MAX_ERROR_STRING];
};

int mpi_last_used_code = MPI_ERR_LASTCODE;
static struct mpi_table added_codes;

static _Thread_local struct {
    int code;
    const char *function;
    char cause[MPI_MAX_ERROR_STRING];
} last;

#define CLASS(name, meaning) [MPI_ERR_##name] = {"MPI_ERR_" #name, meaning}

static const struct {
    const char *name, *meaning;
} classes[] = {
    [MPI_SUCCESS] = {"MPI_SUCCESS", "no error"},
    CLASS(BUFFER, "a buffer is not valid"),
    CLASS(COUNT, "a count is not valid"),
    CLASS(TYPE, "a datatype is not valid"),
    CLASS(TAG, "a tag is not valid"),
    CLASS(COMM, "a communicator is not valid"),
    CLASS(RANK, "a rank is not valid"),
    CLASS(REQUEST, "a request is not valid"),
    CLASS(ROOT, "the root is not valid"),
    CLASS(GROUP, "a group is not valid"),
    CLASS(OP, "the operation is not valid"),
    CLASS(TOPOLOGY, "the topology is not valid"),
    CLASS(DIMS, "a dimension is not valid"),
    CLASS(ARG, "an argument is not valid"),
    CLASS(UNKNOWN, "the cause is unknown"),
    CLASS(TRUNCATE, "a message was longer than its buffer"),
    CLASS(OTHER, "no other class fits"),
    CLASS(INTERN, "the library is at fault"),
    CLASS(PENDING, "the request has not finished"),
    CLASS(IN_STATUS, "the statuses hold the errors"),
    CLASS(ACCESS, "permission was denied"),
    CLASS(AMODE, "the access mode is not valid"),
    CLASS(ASSERT, "an assertion is not valid"),
    CLASS(BAD_FILE, "a file's name is not valid"),
    CLASS(BASE, "the address is not from MPI_Alloc_mem"),
    CLASS(CONVERSION, "a conversion function failed"),
    CLASS(DISP, "a displacement is not valid"),
    CLASS(DUP_DATAREP, "the data representation exists already"),
    CLASS(FILE_EXISTS, "the file exists"),
    CLASS(FILE_IN_USE, "the file is in use"),
    CLASS(FILE, "a file handle is not valid"),
    CLASS(INFO_KEY, "an info key is not valid"),
    CLASS(INFO_NOKEY, "the info key is not set"),
    CLASS(INFO_VALUE, "an info value is not valid"),
    CLASS(INFO, "an info object is not valid"),
    CLASS(IO, "input or output failed"),
    CLASS(KEYVAL, "an attribute key is not valid"),
    CLASS(LOCKTYPE, "the kind of lock is not valid"),
    CLASS(NAME, "the service's name is not published"),
    CLASS(NO_MEM, "there is no memory"),
    CLASS(NOT_SAME, "ranks disagree about a collective call"),
    CLASS(NO_SPACE, "there is no space"),
    CLASS(NO_SUCH_FILE, "the file does not exist"),
    CLASS(PORT, "a port's name is not valid"),
    CLASS(QUOTA, "the quota is used up"),
    CLASS(READ_ONLY, "the file is read-only"),
    CLASS(RMA_ATTACH, "the memory cannot be attached"),
    CLASS(RMA_CONFLICT, "accesses to a window conflict"),
    CLASS(RMA_RANGE, "the target is outside the window"),
    CLASS(RMA_SHARED, "the memory cannot be shared"),
    CLASS(RMA_SYNC, "one-sided calls are wrongly synchronized"),
    CLASS(SERVICE, "a service's name is not valid"),
    CLASS(SIZE, "a size is not valid"),
    CLASS(SPAWN, "processes could not be started"),
    CLASS(UNSUPPORTED_DATAREP, "the data representation is not supported"),
    CLASS(UNSUPPORTED_OPERATION, "the operation is not supported"),
    CLASS(WIN, "a window is not valid"),
    CLASS(RMA_FLAVOR, "the window is of the wrong flavor"),
    CLASS(PROC_ABORTED, "another rank has gone"),
    CLASS(VALUE_TOO_LARGE, "a value is too large to store"),
    CLASS(SESSION, "a session is not valid"),
    CLASS(ERRHANDLER, "an error handler is not valid"),
    CLASS(ABI, "the ABI's settings are not valid"),
};

static bool is_standard(int code)
{
    return (unsigned)code < LENGTH(classes);
}

static bool is_of_tools(int code)
{
    return (code >= MPI_T_ERR_CANNOT_INIT && code <= MPI_T_ERR_PVAR_NO_ATOMIC) ||
           code == MPI_ERR_LASTCODE;
}

void mpi_describe(int code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(last.cause, sizeof last.cause, format, values);
    va_end(values);
    last.code = code;
    last.function = NULL;
}

void mpi_error_blame(int code, const char *function)
{
    if (code == last.code)
        last.function = function;
}

int mpi_class_of_failure(fab_status status)
{
    static const int classes_by_status[] = {
        /* The layer has checked all else. */
        [FAB_ERR_ARGUMENT] = MPI_ERR_BUFFER,    [FAB_ERR_MEMORY] = MPI_ERR_NO_MEM,
        [FAB_ERR_PEER] = MPI_ERR_PROC_ABORTED,  [FAB_ERR_MISMATCH] = MPI_ERR_NOT_SAME,
        [FAB_ERR_TRUNCATED] = MPI_ERR_TRUNCATE,
    };
    bool listed = (unsigned)status < LENGTH(classes_by_status) && classes_by_status[status];
    int code = listed ? classes_by_status[status] : MPI_ERR_OTHER;
    return mpi_fail(code, "%s", fab_last_error());
}

/* Copies the entry, since another thread may remove it. */
static int find_added(int code, struct added_code *copy)
{
    mpi_lock();
    const struct added_code *added = mpi_table_get(&added_codes, (int64_t)code - FIRST_ADDED_CODE);
    if (added)
        *copy = *added;
    mpi_unlock();
    return added ? MPI_SUCCESS
                 : mpi_fail(MPI_ERR_ARG, "%d is no code that the program added", code);
}

bool mpi_error_text(int code, char text[MPI_MAX_ERROR_STRING])
{
    struct added_code added;
    if (is_standard(code) && code == last.code && last.function)
        snprintf(text, MPI_MAX_ERROR_STRING, "%.40s: %.430s (%.32s)", last.function, last.cause,
                 classes[code].name);
    else if (is_standard(code))
        snprintf(text, MPI_MAX_ERROR_STRING, "%s (%s)", classes[code].meaning, classes[code].name);
    else if (is_of_tools(code))
        snprintf(text, MPI_MAX_ERROR_STRING, "%s",
                 code == MPI_ERR_LASTCODE ? "the last code" : "the tool interface failed");
    else if (find_added(code, &added) == MPI_SUCCESS)
        memcpy(text, added.text, sizeof added.text);
    else
        return false;
    return true;
}

FUNCTION(Error_string, int errorcode, char *string, int *resultlen)
{
    ENSURE(GIVEN(string));
    ENSURE(GIVEN(resultlen));
    ENSURE(mpi_error_text(errorcode, string) ? MPI_SUCCESS : MPI_ERR_ARG);
    *resultlen = (int)strlen(string);
    return MPI_SUCCESS;
}

static int class_of(int code, int *class)
{
    struct added_code added = {.class = code};
    if (!is_standard(code) && !is_of_tools(code))
        TRY(find_added(code, &added));
    *class = added.class;
    return MPI_SUCCESS;
}

FUNCTION(Error_class, int errorcode, int *errorclass)
{
    ENSURE(GIVEN(errorclass));
    return RAISE(class_of(errorcode, errorclass));
}

/* ---- The program's own codes ---- */

static struct added_code *entry_for(int code)
{
    return mpi_table_get(&added_codes, (int64_t)code - FIRST_ADDED_CODE);
}

/* A class of MPI_UNDEFINED makes a new class. */
static int add(int class, int *code)
{
    struct added_code *added = calloc(1, sizeof *added);
    mpi_lock();
    int index = added ? mpi_table_add(&added_codes, added) : -1;
    if (index >= 0) {
        *code = FIRST_ADDED_CODE + index;
        added->class = class == MPI_UNDEFINED ? *code : class;
        if (entry_for(class))
            entry_for(class)->codes++;
        if (added->class > mpi_last_used_code)
            mpi_last_used_code = added->class;
    }
    mpi_unlock();
    if (index >= 0)
        return MPI_SUCCESS;
    free(added);
    return mpi_fail_memory("an error code");
}

static int remove_added(int code, bool is_class)
{
    struct added_code added;
    TRY(find_added(code, &added));
    if ((added.class == code) != is_class)
        return mpi_fail(MPI_ERR_ARG, "%d is %s class", code, is_class ? "no" : "a");
    if (added.codes > 0 || added.text[0])
        return mpi_fail(MPI_ERR_ARG, "%d still has codes or a string", code);
    mpi_lock();
    if (entry_for(added.class))
        entry_for(added.class)->codes--;
    free(entry_for(code));
    mpi_table_remove(&added_codes, code - FIRST_ADDED_CODE);
    while (mpi_last_used_code > MPI_ERR_LASTCODE && !entry_for(mpi_last_used_code))
        mpi_last_used_code--;
    mpi_unlock();
    return MPI_SUCCESS;
}

static int set_text(int code, const char *text)
{
    struct added_code added;
    TRY(find_added(code, &added));
    if (strlen(text) >= sizeof added.text)
        return mpi_fail(MPI_ERR_ARG, "the string is longer than %zu", sizeof added.text - 1);
    mpi_lock();
    if (entry_for(code))
        mpi_copy_text(entry_for(code)->text, sizeof added.text, text);
    mpi_unlock();
    return MPI_SUCCESS;
}

FUNCTION(Add_error_class, int *errorclass)
{
    ENSURE(GIVEN(errorclass));
    return RAISE(add(MPI_UNDEFINED, errorclass));
}

FUNCTION(Add_error_code, int errorclass, int *errorcode)
{
    int class;
    ENSURE(GIVEN(errorcode));
    ENSURE(class_of(errorclass, &class));
    return RAISE(class == errorclass ? add(class, errorcode)
                                     : mpi_fail(MPI_ERR_ARG, "%d is no class", errorclass));
}

FUNCTION(Add_error_string, int errorcode, const char *string)
{
    ENSURE(GIVEN(string));
    return RAISE(set_text(errorcode, string));
}

FUNCTION(Remove_error_class, int errorclass)
{
    return RAISE(remove_added(errorclass, true));
}

FUNCTION(Remove_error_code, int errorcode)
{
    return RAISE(remove_added(errorcode, false));
}

FUNCTION(Remove_error_string, int errorcode)
{
    return RAISE(set_text(errorcode, ""));
}

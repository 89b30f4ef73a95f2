#include "runtime/boot/torch/tcpstore.h"

#include <string.h>

enum command { VALIDATE = 0, SET = 1, GET = 3, ADD = 4, WAIT = 6 };
enum { STOP_WAITING = 0, KEY_MAX = 64, REQUEST_MAX = KEY_MAX + 32 };

static const uint32_t validation_number = 0x3c85f7ce;

/* Torch's own keys start with a slash, so they never meet ours. */
static const char meetings_key[] = "fabcoll/count";

_Static_assert(FAB_TCPSTORE_GREETING_BYTES == 1 + 4 + 1 + 8 + (sizeof meetings_key - 1) + 8,
               "VALIDATE with its number, then ADD with a key and an amount");

static char *put_integer(char *at, uint64_t value)
{
    return mempcpy(at, &value, sizeof value);
}

static char *put_command(char *at, enum command command, const char *key)
{
    *at++ = (char)command;
    if (command == WAIT)
        at = put_integer(at, 1); /* the number of keys */
    size_t length = strnlen(key, KEY_MAX);
    return mempcpy(put_integer(at, length), key, length);
}

static fab_status send_command(const struct fab_stream *store, enum command command,
                               const char *key)
{
    char request[REQUEST_MAX];
    return fab_stream_send(store, request, put_command(request, command, key) - request);
}

void fab_tcpstore_greeting(char greeting[FAB_TCPSTORE_GREETING_BYTES])
{
    greeting[0] = VALIDATE;
    char *at = mempcpy(greeting + 1, &validation_number, sizeof validation_number);
    put_integer(put_command(at, ADD, meetings_key), 0);
}

fab_status fab_tcpstore_count_meeting(const struct fab_stream *store)
{
    int64_t count = 1;
    FAB_TRY(send_command(store, ADD, meetings_key));
    FAB_TRY(fab_stream_send(store, &count, sizeof count));
    return fab_stream_receive(store, &count, sizeof count);
}

fab_status fab_tcpstore_set(const struct fab_stream *store, const char *key, struct fab_frame value)
{
    FAB_TRY(send_command(store, SET, key));
    return fab_stream_send_frame(store, value);
}

fab_status fab_tcpstore_ask(const struct fab_stream *store, const char *key)
{
    return send_command(store, WAIT, key);
}

fab_status fab_tcpstore_get(const struct fab_stream *store, const char *key,
                            struct fab_frame *value)
{
    uint8_t answer = 0;
    FAB_TRY(fab_stream_receive(store, &answer, sizeof answer));
    if (answer != STOP_WAITING)
        return fab_fail(FAB_ERR_BOOTSTRAP, "another kind of program uses the port");
    FAB_TRY(send_command(store, GET, key));
    return fab_stream_receive_frame(store, value);
}

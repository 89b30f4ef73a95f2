#include "launcher/input.h"

#include "launcher/uplink.h"

static struct fab_watch writer;
static struct evbuffer *unsent;

static void write_some(void *unused)
{
    (void)unused;
    int sent = evbuffer_write(unsent, writer.fd);
    if (sent < 0 && !fab_would_block(sent)) {
        fab_watch_close(&writer);
    } else if (evbuffer_get_length(unsent) == 0) {
        fab_watch_stop(&writer);
        fab_uplink_send(FAB_MESSAGE_INPUT_TAKEN, 0, 0, NULL, 0);
    }
}

void fab_input_open(int fd)
{
    unsent = fab_buffer_new();
    fab_set_nonblocking(fd);
    fab_watch_init(&writer, fd, EV_WRITE, write_some, NULL);
}

void fab_input_deliver(const void *data, size_t bytes)
{
    if (bytes == 0)
        fab_watch_close(&writer);
    if (!fab_watch_is_open(&writer))
        return;
    fab_buffer_add(unsent, data, bytes);
    fab_watch_start(&writer);
}

/* TCP connections on which nothing waits past a deadline.
 *
 * FAB_ERR_PEER means that there is no connection, or no longer, so that dialling again may help. */
#ifndef FAB_RUNTIME_BOOT_TORCH_STREAM_H
#define FAB_RUNTIME_BOOT_TORCH_STREAM_H

#include "base/integer.h"
#include "base/status.h"

/* The largest value that a TCPStore takes. */
#define FAB_FRAME_MAX (8 * FAB_MIB)

struct fab_stream {
    int fd; /* -1 if closed */
    int64_t deadline;
};

/* On the wire: the length as a native 64-bit integer, then the bytes. */
struct fab_frame {
    char *data;
    size_t bytes;
};

/* Tries each of the host's addresses once. `*resolved` says whether it had any. */
fab_status fab_stream_dial(struct fab_stream *stream, const char *host, uint16_t port,
                           bool *resolved);

/* Listens on all addresses of both families. Gives -1, and no failure, if the port is taken. */
fab_status fab_stream_listen(uint16_t port, int *listener);

void fab_stream_close(struct fab_stream *stream);

/* Whether something arrives by `time`, which may be before the deadline. */
bool fab_stream_hears_by(const struct fab_stream *stream, int64_t time);

fab_status fab_stream_send(const struct fab_stream *stream, const void *data, size_t bytes);
fab_status fab_stream_receive(const struct fab_stream *stream, void *data, size_t bytes);

fab_status fab_stream_send_frame(const struct fab_stream *stream, struct fab_frame frame);

/* Frees what `frame` held. The caller frees what it holds afterwards, even on failure. */
fab_status fab_stream_receive_frame(const struct fab_stream *stream, struct fab_frame *frame);

#endif

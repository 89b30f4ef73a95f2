/* A client of PyTorch's TCPStore, as its torch/csrc/distributed/c10d/TCPStore.cpp speaks it:
 * a command byte, then native integers and frames. Keys are ours alone, and so are short. */
#ifndef FAB_RUNTIME_BOOT_TORCH_TCPSTORE_H
#define FAB_RUNTIME_BOOT_TORCH_TCPSTORE_H

#include "runtime/boot/torch/stream.h"

/* The first bytes on a connection. They ask a store for the number of meetings begun in it, which
 * it sends as a 64-bit integer. */
enum { FAB_TCPSTORE_GREETING_BYTES = 35 };
void fab_tcpstore_greeting(char greeting[FAB_TCPSTORE_GREETING_BYTES]);

fab_status fab_tcpstore_count_meeting(const struct fab_stream *store);

fab_status fab_tcpstore_set(const struct fab_stream *store, const char *key,
                            struct fab_frame value);

/* Call both in turn; the second waits until `key` exists. `value` is as for
 * fab_stream_receive_frame(). */
fab_status fab_tcpstore_ask(const struct fab_stream *store, const char *key);
fab_status fab_tcpstore_get(const struct fab_stream *store, const char *key,
                            struct fab_frame *value);

#endif

/* Messages that only those who know FABCOLL_SECRET can read or make.
 *
 * Encrypt, then authenticate, with SipHash as the keyed function for both. A message's keys come
 * from the secret, rank 0's random challenge, the topic and a random salt, so it is of no use in
 * another meeting or for another purpose. */
#ifndef FAB_RUNTIME_BOOT_TORCH_SEAL_H
#define FAB_RUNTIME_BOOT_TORCH_SEAL_H

#include "runtime/boot/torch/stream.h"

enum { FAB_SEAL_OVERHEAD = 24 };

enum fab_topic { FAB_TOPIC_ENTRY, FAB_TOPIC_VERDICT, FAB_TOPIC_TABLE, FAB_TOPIC_BROADCAST };

struct fab_seal {
    uint8_t key[16];
    uint8_t challenge[16];
};

void fab_seal_set_secret(struct fab_seal *seal, const char *secret);

/* Frees what `sealed` held. The caller frees what it holds afterwards, even on failure. */
fab_status fab_seal_wrap(const struct fab_seal *seal, enum fab_topic topic, const void *data,
                         size_t bytes, struct fab_frame *sealed);

/* False, and `data` untouched, unless `sealed` is genuine and holds exactly `bytes` bytes. */
bool fab_seal_unwrap(const struct fab_seal *seal, enum fab_topic topic, struct fab_frame sealed,
                     void *data, size_t bytes);

#endif

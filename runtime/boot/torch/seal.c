#include "runtime/boot/torch/seal.h"

#include "base/random.h"
#include "base/siphash.h"

#include <stdlib.h>
#include <string.h>

/* A sealed message is the salt, the tag, then the text. */
enum { SALT_BYTES = 16, TAG_AT = SALT_BYTES, TEXT_AT = FAB_SEAL_OVERHEAD };

struct keys {
    uint8_t cipher[16], tag[16];
};

void fab_seal_set_secret(struct fab_seal *seal, const char *secret)
{
    fab_secret_from_text(seal->key, secret);
}

static struct keys derive(const struct fab_seal *seal, enum fab_topic topic, const char *salt)
{
    struct {
        uint8_t challenge[sizeof seal->challenge], salt[SALT_BYTES], topic, word;
    } input = {.topic = topic};
    memcpy(input.challenge, seal->challenge, sizeof input.challenge);
    memcpy(input.salt, salt, SALT_BYTES);

    struct keys keys;
    uint64_t words[sizeof keys / sizeof(uint64_t)];
    for (; input.word < FAB_LENGTH(words); input.word++)
        words[input.word] = fab_siphash(seal->key, &input, sizeof input);
    memcpy(&keys, words, sizeof keys);
    return keys;
}

/* Counter mode, which is its own inverse. */
static void apply_cipher(const struct keys *keys, const char *from, char *to, size_t bytes)
{
    for (uint64_t at = 0; at < bytes; at += sizeof at) {
        size_t length = fab_min(sizeof at, bytes - at);
        uint64_t word = 0;
        memcpy(&word, from + at, length);
        word ^= fab_siphash(keys->cipher, &at, sizeof at);
        memcpy(to + at, &word, length);
    }
}

fab_status fab_seal_wrap(const struct fab_seal *seal, enum fab_topic topic, const void *data,
                         size_t bytes, struct fab_frame *sealed)
{
    free(sealed->data);
    *sealed = (struct fab_frame){malloc(TEXT_AT + bytes), TEXT_AT + bytes};
    if (!sealed->data)
        return fab_fail_memory("a start-up message");
    FAB_TRY(fab_random_fill(sealed->data, SALT_BYTES));
    struct keys keys = derive(seal, topic, sealed->data);
    apply_cipher(&keys, data, sealed->data + TEXT_AT, bytes);
    uint64_t tag = fab_siphash(keys.tag, sealed->data + TEXT_AT, bytes);
    memcpy(sealed->data + TAG_AT, &tag, sizeof tag);
    return FAB_OK;
}

bool fab_seal_unwrap(const struct fab_seal *seal, enum fab_topic topic, struct fab_frame sealed,
                     void *data, size_t bytes)
{
    if (sealed.bytes != TEXT_AT + bytes)
        return false;
    struct keys keys = derive(seal, topic, sealed.data);
    uint64_t tag;
    memcpy(&tag, sealed.data + TAG_AT, sizeof tag);
    if (tag != fab_siphash(keys.tag, sealed.data + TEXT_AT, bytes))
        return false;
    apply_cipher(&keys, sealed.data + TEXT_AT, data, bytes);
    return true;
}

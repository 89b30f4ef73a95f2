#include "base/siphash.h"

#include <string.h>

static uint64_t little_endian(const uint8_t *bytes, size_t count)
{
    uint64_t word = 0;
    while (count-- > 0)
        word = word << 8 | bytes[count];
    return word;
}

static uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static void stir(uint64_t v[4], int rounds)
{
    while (rounds-- > 0) {
        v[0] += v[1];
        v[2] += v[3];
        v[1] = rotate(v[1], 13) ^ v[0];
        v[3] = rotate(v[3], 16) ^ v[2];
        v[0] = rotate(v[0], 32) + v[3];
        v[2] += v[1];
        v[1] = rotate(v[1], 17) ^ v[2];
        v[3] = rotate(v[3], 21) ^ v[0];
        v[2] = rotate(v[2], 32);
    }
}

static void absorb(uint64_t v[4], uint64_t word)
{
    v[3] ^= word;
    stir(v, 2);
    v[0] ^= word;
}

uint64_t fab_siphash(const uint8_t key[FAB_SECRET_BYTES], const void *data, size_t bytes)
{
    uint64_t low = little_endian(key, 8), high = little_endian(key + 8, 8);
    uint64_t v[4] = {low ^ 0x736f6d6570736575, high ^ 0x646f72616e646f6d, low ^ 0x6c7967656e657261,
                     high ^ 0x7465646279746573};
    const uint8_t *next = data;
    for (size_t words = bytes / 8; words > 0; words--, next += 8)
        absorb(v, little_endian(next, 8));
    absorb(v, (uint64_t)bytes << 56 | little_endian(next, bytes % 8));
    v[2] ^= 0xff;
    stir(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

void fab_secret_from_text(uint8_t secret[FAB_SECRET_BYTES], const char *text)
{
    static const uint8_t labels[2][FAB_SECRET_BYTES] = {"fabcoll secret0", "fabcoll secret1"};
    uint64_t halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = fab_siphash(labels[i], text, strlen(text));
    memcpy(secret, halves, sizeof halves);
}

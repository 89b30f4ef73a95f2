#include "runtime/boot/torch/seal.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char text[] = "the roster, with the secret of the links";

static struct fab_seal seal_of(const char *secret, uint8_t challenge)
{
    struct fab_seal seal = {.challenge = {[15] = challenge}};
    fab_seal_set_secret(&seal, secret);
    return seal;
}

static struct fab_frame wrap(const void *data, size_t bytes)
{
    struct fab_seal seal = seal_of("right", 1);
    struct fab_frame sealed = {0};
    assert_int_equal(fab_seal_wrap(&seal, FAB_TOPIC_BROADCAST, data, bytes, &sealed), FAB_OK);
    return sealed;
}

static bool opens(struct fab_seal seal, enum fab_topic topic, struct fab_frame sealed)
{
    char opened[sizeof text] = "";
    bool genuine = fab_seal_unwrap(&seal, topic, sealed, opened, sizeof opened);
    assert_string_equal(opened, genuine ? text : "");
    return genuine;
}

static void needs_the_secret_the_challenge_and_the_topic(void **state)
{
    (void)state;
    struct fab_frame sealed = wrap(text, sizeof text);
    assert_true(opens(seal_of("right", 1), FAB_TOPIC_BROADCAST, sealed));
    assert_false(opens(seal_of("wrong", 1), FAB_TOPIC_BROADCAST, sealed));
    assert_false(opens(seal_of("", 1), FAB_TOPIC_BROADCAST, sealed));
    assert_false(opens(seal_of("right", 2), FAB_TOPIC_BROADCAST, sealed));
    assert_false(opens(seal_of("right", 1), FAB_TOPIC_TABLE, sealed));
    free(sealed.data);
}

static void notices_any_change(void **state)
{
    (void)state;
    struct fab_frame sealed = wrap(text, sizeof text);
    for (size_t at = 0; at < sealed.bytes; at++) {
        sealed.data[at] ^= 1;
        assert_false(opens(seal_of("right", 1), FAB_TOPIC_BROADCAST, sealed));
        sealed.data[at] ^= 1;
        assert_false(
            opens(seal_of("right", 1), FAB_TOPIC_BROADCAST, (struct fab_frame){sealed.data, at}));
    }
    free(sealed.data);
}

/* Sealing zeros lays the key stream bare. No word of it may be zero, or be used twice. */
static void never_repeats_its_key_stream(void **state)
{
    (void)state;
    enum { WORDS = 32 };
    uint64_t stream[3 * WORDS] = {0};
    for (int i = 1; i <= 2; i++) {
        struct fab_frame sealed = wrap(stream, WORDS * sizeof *stream);
        memcpy(stream + i * WORDS, sealed.data + FAB_SEAL_OVERHEAD, WORDS * sizeof *stream);
        free(sealed.data);
    }
    for (int i = WORDS; i < 3 * WORDS; i++)
        for (int j = 0; j < i; j++)
            assert_int_not_equal(stream[i], stream[j]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(needs_the_secret_the_challenge_and_the_topic),
        cmocka_unit_test(notices_any_change),
        cmocka_unit_test(never_repeats_its_key_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

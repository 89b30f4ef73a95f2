/* Each scenario runs in a process of its own, so that any of its threads can fail it. */
#ifndef FAB_TESTS_FAKE_SCENARIO_H
#define FAB_TESTS_FAKE_SCENARIO_H

#include "base/clock.h"
#include "base/integer.h"
#include "tests/fake/device/fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROCE = IBV_LINK_LAYER_ETHERNET, INFINIBAND = IBV_LINK_LAYER_INFINIBAND };

/* Far beyond what anything here takes, even on a loaded machine. */
#define PATIENCE (30 * FAB_SECOND)

void scenario_add(const char *name, void (*run)(void));

#define SCENARIO(name)                                                                             \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        scenario_add(#name, name);                                                                 \
    }                                                                                              \
    static void name(void)

_Noreturn void scenario_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define FAIL(...)          scenario_fail(__FILE__, __LINE__, __VA_ARGS__)
#define REQUIRE(condition) ((condition) ? (void)0 : FAIL("not so: %s", #condition))

#define REQUIRE_WITHIN(value, least, most)                                                         \
    require_within(__FILE__, __LINE__, #value, (double)(value), (double)(least), (double)(most))
#define REQUIRE_WORDS(text, words) require_words(__FILE__, __LINE__, text, words)

void require_within(const char *file, int line, const char *name, double value, double least,
                    double most);
void require_words(const char *file, int line, const char *text, const char *words);

/* Evaluates `condition` until it holds. */
#define AWAIT(condition)                                                                           \
    for (int64_t give_up_at = fab_clock_now() + PATIENCE; !(condition); usleep(100))               \
        if (fab_clock_now() > give_up_at)                                                          \
    FAIL("never so: %s", #condition)

/* Whether the library, or the scenario itself, has printed these words to stderr. */
bool was_logged(const char *words);

/* Set by --thorough: sweeps use longer messages and more seeds. */
extern bool thorough;

/* Frees a fabric, and fails if it has seen a violation or anything is left on it. */
void close_fabric(struct fake_fabric *fabric);

#endif

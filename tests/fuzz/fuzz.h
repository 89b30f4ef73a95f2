/* A fuzz target is a function that gives bytes to parsers, and a list of samples with what must
 * come of each. Linked with libFuzzer it starts from the samples; otherwise replay.c checks them.
 *
 * Samples are code, so that they follow the wire formats. Each finding becomes one. */
#ifndef FAB_TESTS_FUZZ_FUZZ_H
#define FAB_TESTS_FUZZ_FUZZ_H

#include "base/integer.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

/* ---- What each target defines ---- */

void fuzz_target(void);
void fuzz_samples(void);

/* Declares a function as the linker's --wrap names it, with the type of the real one. */
#define WRAPPER(name) __typeof__(name) __wrap_##name, __real_##name

/* ---- Reading the input. Past its end there are zeros. Memory and files last for the run. ---- */

bool fuzz_has_more(void);
void fuzz_take(void *value, size_t bytes);
uint8_t fuzz_byte(void);
uint16_t fuzz_short(void);
char *fuzz_text(void);       /* up to a zero byte */
const char *fuzz_file(void); /* the path of a file that holds all the rest */

/* A count of changes, and for each an offset and a byte. Long messages are thus made of little. */
void fuzz_alter(void *message, size_t bytes);

/* ---- What comes of it ---- */

/* Adds a line to the run's outcome. */
void fuzz_note(const char *format, ...) FAB_PRINTF(1, 2);

/* Notes a failure's sentence, which it must have. */
bool fuzz_accepts(fab_status status);

#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_abort(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_abort(const char *condition, const char *file, int line);

/* ---- Writing samples ---- */

void fuzz_put(const void *data, size_t bytes);
void fuzz_put_byte(int byte);
void fuzz_put_short(size_t value);
void fuzz_put_text(const char *text); /* for fuzz_text() */
void fuzz_print(const char *text);    /* with no zero byte */

/* `count` times, with each '%' as the number of the time. */
void fuzz_repeat(size_t count, const char *text);

/* For fuzz_alter(): sets `bytes` at `offset` to `value`. */
void fuzz_put_change(size_t offset, const void *value, size_t bytes);
void fuzz_put_no_change(void);

#define FUZZ_PUT_CHANGE(type, field, value)                                                        \
    fuzz_put_change(offsetof(type, field), &(__typeof__(((type *)0)->field)){value},               \
                    sizeof((type *)0)->field)

/* Ends a sample, whose outcome must contain `expected`. */
void fuzz_sample(const char *name, const char *expected);

/* ---- For the two drivers ---- */

/* Whether a target is running, for mocks that must leave the driver alone. */
extern bool fuzz_running;

/* Returns the outcome. */
const char *fuzz_run(const uint8_t *data, size_t bytes);

typedef void fuzz_sample_fn(const char *name, const char *expected, uint8_t *data, size_t bytes);
void fuzz_each_sample(fuzz_sample_fn *visit);

/* Longer samples test limits, and are neither seeds nor varied. */
enum { FUZZ_SEED_BYTES_MAX = 8192 };

#endif

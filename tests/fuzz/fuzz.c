#include "tests/fuzz/fuzz.h"

#include "base/list.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

bool fuzz_running;

static struct {
    const uint8_t *at, *end;
    struct fab_list texts;
    int file;
    char outcome[16 * FAB_KIB];
    size_t outcome_bytes;
} run;

static struct {
    FILE *stream;
    char *data;
    size_t bytes;
    fuzz_sample_fn *visit;
} sample;

/* ---- Reading ---- */

bool fuzz_has_more(void)
{
    return run.at < run.end;
}

void fuzz_take(void *value, size_t bytes)
{
    size_t present = fab_min(bytes, run.end - run.at);
    memset(mempcpy(value, run.at, present), 0, bytes - present);
    run.at += present;
}

uint8_t fuzz_byte(void)
{
    return fuzz_has_more() ? *run.at++ : 0;
}

uint16_t fuzz_short(void)
{
    uint8_t low = fuzz_byte();
    return (uint16_t)(low | fuzz_byte() << 8);
}

char *fuzz_text(void)
{
    size_t length = strnlen((const char *)run.at, run.end - run.at);
    struct fab_list *node = malloc(sizeof *node + length + 1);
    fuzz_require(node);
    fab_list_append(&run.texts, node);
    fuzz_take(node + 1, length + 1);
    return (char *)(node + 1);
}

const char *fuzz_file(void)
{
    static char path[32];
    run.file = memfd_create("input", MFD_CLOEXEC);
    fuzz_require(write(run.file, run.at, run.end - run.at) == run.end - run.at);
    run.at = run.end;
    snprintf(path, sizeof path, "/proc/self/fd/%d", run.file);
    return path;
}

void fuzz_alter(void *message, size_t bytes)
{
    for (int changes = fuzz_byte(); changes > 0 && fuzz_has_more(); changes--) {
        size_t offset = fuzz_short() % bytes;
        ((uint8_t *)message)[offset] = fuzz_byte();
    }
}

/* ---- Running ---- */

void fuzz_note(const char *format, ...)
{
    size_t room = sizeof run.outcome - run.outcome_bytes;
    if (room < 3)
        return;
    va_list values;
    va_start(values, format);
    size_t length = vsnprintf(run.outcome + run.outcome_bytes, room - 1, format, values);
    va_end(values);
    run.outcome_bytes += fab_min(length, room - 2);
    memcpy(run.outcome + run.outcome_bytes++, "\n", 2);
}

bool fuzz_accepts(fab_status status)
{
    if (status == FAB_OK)
        return true;
    fuzz_require(*fab_error_get());
    fuzz_note("%s", fab_error_get());
    fab_error_set("%s", "");
    return false;
}

void fuzz_abort(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s does not hold, after:\n%s", file, line, condition, run.outcome);
    abort();
}

const char *fuzz_run(const uint8_t *data, size_t bytes)
{
    run.at = data;
    run.end = data + bytes;
    run.file = -1;
    run.outcome[run.outcome_bytes = 0] = '\0';
    fab_list_init(&run.texts);
    fab_error_set("%s", "");

    fuzz_running = true;
    fuzz_target();
    fuzz_running = false;

    fab_list_each_safe (node, &run.texts)
        free(node);
    if (run.file >= 0)
        close(run.file);
    return run.outcome;
}

/* ---- Samples ---- */

void fuzz_put(const void *data, size_t bytes)
{
    if (!sample.stream)
        sample.stream = open_memstream(&sample.data, &sample.bytes);
    fuzz_require(sample.stream && (bytes == 0 || fwrite(data, bytes, 1, sample.stream) == 1));
}

void fuzz_put_byte(int byte)
{
    fuzz_put(&(uint8_t){(uint8_t)byte}, 1);
}

void fuzz_put_short(size_t value)
{
    fuzz_put((uint8_t[]){(uint8_t)value, (uint8_t)(value >> 8)}, 2);
}

void fuzz_put_text(const char *text)
{
    fuzz_put(text, strlen(text) + 1);
}

void fuzz_print(const char *text)
{
    fuzz_put(text, strlen(text));
}

void fuzz_repeat(size_t count, const char *text)
{
    for (size_t time = 0; time < count; time++) {
        const char *rest = text;
        for (const char *mark; (mark = strchr(rest, '%')); rest = mark + 1) {
            fuzz_put(rest, mark - rest);
            fprintf(sample.stream, "%zu", time);
        }
        fuzz_print(rest);
    }
}

void fuzz_put_change(size_t offset, const void *value, size_t bytes)
{
    fuzz_put_byte((int)bytes);
    for (size_t i = 0; i < bytes; i++) {
        fuzz_put_short(offset + i);
        fuzz_put_byte(((const uint8_t *)value)[i]);
    }
}

void fuzz_put_no_change(void)
{
    fuzz_put_byte(0);
}

void fuzz_sample(const char *name, const char *expected)
{
    fuzz_put(NULL, 0);
    fuzz_require(fclose(sample.stream) == 0);
    sample.stream = NULL;
    sample.visit(name, expected, (uint8_t *)sample.data, sample.bytes);
    free(sample.data);
}

void fuzz_each_sample(fuzz_sample_fn *visit)
{
    sample.visit = visit;
    fuzz_samples();
}

/* ---- What libFuzzer calls ---- */

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static void write_seed(const char *name, const char *expected, uint8_t *data, size_t bytes)
{
    (void)expected;
    if (bytes > FUZZ_SEED_BYTES_MAX)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("FUZZ_SEED_FOLDER"), name);
    FILE *file = fopen(path, "we");
    fuzz_require(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    if (getenv("FUZZ_SEED_FOLDER"))
        fuzz_each_sample(write_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    fuzz_run(data, bytes);
    return 0;
}

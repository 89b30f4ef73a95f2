/* A target's main() where libFuzzer does not bring its own. It checks each sample's outcome, and
 * runs some seeded variations of it. Given files, it prints the outcome of each instead. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

enum { VARIATIONS = 20, CHANGES = 3 };

static int tests, failures;

static void vary(const uint8_t *data, size_t bytes, uint64_t seed)
{
    uint8_t copy[FUZZ_SEED_BYTES_MAX];
    memcpy(copy, data, bytes);
    for (uint64_t change = seed % CHANGES; change < CHANGES; change++) {
        seed = fab_hash(seed, change);
        copy[seed % bytes] = seed >> 63 ? (uint8_t)(seed >> 32) : data[(seed >> 32) % bytes];
    }
    fuzz_run(copy, seed % 7 == 0 ? (seed >> 16) % bytes : bytes);
}

static void comment(const char *text)
{
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        printf("#   %.*s\n", (int)length, text);
    }
}

static void check(const char *name, const char *expected, uint8_t *data, size_t bytes)
{
    const char *outcome = fuzz_run(data, bytes);
    bool passed = strstr(outcome, expected);
    failures += !passed;
    printf("%s %d - %s\n", passed ? "ok" : "not ok", ++tests, name);
    if (!passed) {
        printf("# expected:\n");
        comment(expected);
        printf("# in:\n");
        comment(outcome);
    }
    fflush(stdout);
    for (int i = 0; i < VARIATIONS && bytes > 0 && bytes <= FUZZ_SEED_BYTES_MAX; i++)
        vary(data, bytes, fab_hash_text(i, name));
}

static void show(const char *path)
{
    static uint8_t data[FAB_MIB];
    FILE *file = fopen(path, "re");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t bytes = fread(data, 1, sizeof data, file);
    fclose(file);
    fputs(fuzz_run(data, bytes), stdout);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        show(argv[i]);
    if (argc == 1) {
        fuzz_each_sample(check);
        printf("1..%d\n", tests);
    }
    return failures > 0;
}

/* Uses a bootstrap as the runtime does, and checks every byte that it delivers.
 *
 *     probe [in-turn | at-once] [WORLDS]
 */
#include "runtime/boot/boot.h"

#include "base/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CARD_BYTES = 300, WORLDS_MAX = 100, ROSTER = -1 };

static void check(fab_status status)
{
    if (status != FAB_OK) {
        fprintf(stderr, "%s: %s\n", fab_status_name(status), fab_last_error());
        exit(1);
    }
}

/* PROBE_SALT tells the runs of one job apart, so that a stale value cannot pass. */
static unsigned char byte_of(int world, int rank, size_t at)
{
    const char *salt = getenv("PROBE_SALT");
    return fab_hash(fab_hash(fab_hash(salt ? salt[0] : 0, world), rank), at);
}

static void fill(unsigned char *data, size_t bytes, int world, int rank)
{
    for (size_t i = 0; i < bytes; i++)
        data[i] = byte_of(world, rank, i);
}

static void expect(const unsigned char *data, size_t bytes, int world, int rank)
{
    for (size_t i = 0; i < bytes; i++)
        if (data[i] != byte_of(world, rank, i))
            check(fab_fail(FAB_ERR_MISMATCH, "world %d has wrong bytes from %d", world, rank));
}

static void look_up(struct fab_boot *boot, int world, int rank)
{
    unsigned char card[CARD_BYTES];
    check(fab_boot_lookup(boot, rank, card, sizeof card));
    expect(card, sizeof card, world, rank);
}

static struct fab_boot *start(const struct fab_settings *settings, int world)
{
    struct fab_boot *boot = NULL;
    check(fab_boot_open(settings, NULL, &boot));
    unsigned char card[CARD_BYTES];
    fill(card, sizeof card, world, boot->rank);
    check(fab_boot_publish(boot, card, sizeof card));

    size_t bytes = 100 + 4 * (size_t)boot->size;
    unsigned char *roster = calloc(1, bytes);
    if (!roster)
        abort();
    if (boot->rank == 0) {
        for (int rank = 0; rank < boot->size; rank++)
            look_up(boot, world, rank);
        fill(roster, bytes, world, ROSTER);
    }
    check(fab_boot_broadcast(boot, roster, bytes));
    expect(roster, bytes, world, ROSTER);
    free(roster);
    return boot;
}

static void finish(struct fab_boot *boot, int world)
{
    for (int step = -1; step <= 1; step++)
        look_up(boot, world, fab_wrap(boot->rank + step, boot->size));
    if (world == 0)
        printf("rank %d of %d by %s%s\n", boot->rank, boot->size, boot->name,
               boot->one_host ? " on one host" : "");
    fab_boot_close(boot);
}

/* As fab_finalize() does, so that no rank looks up one that has exited. */
static void wait_for_all(const struct fab_settings *settings)
{
    struct fab_boot *boot = NULL;
    check(fab_boot_open(settings, NULL, &boot));
    if (strcmp(boot->name, "PMIx") == 0)
        check(fab_boot_publish(boot, "", 1));
    fab_boot_close(boot);
}

int main(int argc, char **argv)
{
    static struct fab_settings settings;
    check(fab_settings_load(&settings));
    bool at_once = argc > 1 && strcmp(argv[1], "at-once") == 0;
    int worlds = argc > 2 ? (int)fab_min(strtoul(argv[2], NULL, 10), WORLDS_MAX) : 1;

    struct fab_boot *boots[WORLDS_MAX];
    for (int world = 0; world < worlds; world++) {
        boots[world] = start(&settings, world);
        if (!at_once)
            finish(boots[world], world);
    }
    for (int world = 0; at_once && world < worlds; world++)
        finish(boots[world], world);
    wait_for_all(&settings);
    return 0;
}

/* A bare PMIx client that wires up as the library does, and checks all that it is told. It is also
 * the baseline of the launch benchmark.
 *
 *     client                     rank 0 prints "ok SIZE"
 *     client RANK POINT ACTION   that rank misbehaves at that point
 *
 * POINT is start, init, fence or end. ACTION is an exit status, or kill, abort, finalize or pause.
 */
#include "tests/launcher/memory.h"

#include <pmix.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CARD_BYTES = 300 };

static pmix_proc_t self;
static char **misdeed;

static void check(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "client: rank %u: %s failed\n", self.rank, what);
    exit(2); /* not 1, which fabrun is quick to take for an echo */
}

static uint32_t variable(const char *name)
{
    const char *value = getenv(name);
    return value ? (uint32_t)strtoul(value, NULL, 10) : UINT32_MAX;
}

static void pass(const char *point)
{
    if (!misdeed || strtoul(misdeed[0], NULL, 10) != variable("PMIX_RANK") ||
        strcmp(misdeed[1], point) != 0)
        return;
    const char *action = misdeed[2];
    if (strcmp(action, "pause") == 0) { /* until the test says go */
        fclose(fopen("paused", "w"));
        while (access("go", F_OK) != 0)
            usleep(10000);
        return;
    }
    if (strcmp(action, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(action, "abort") == 0)
        PMIx_Abort(7, "on purpose", NULL, 0);
    if (strcmp(action, "finalize") == 0)
        PMIx_Finalize(NULL, 0);
    _exit((int)strtol(action, NULL, 10));
}

static pmix_value_t *get(pmix_rank_t rank, const char *key)
{
    pmix_proc_t proc = self;
    pmix_value_t *value = NULL;
    proc.rank = rank;
    check(PMIx_Get(&proc, key, NULL, 0, &value) == PMIX_SUCCESS, key);
    return value;
}

static uint32_t get_size(const char *key)
{
    pmix_value_t *value = get(PMIX_RANK_WILDCARD, key);
    uint32_t size = value->data.uint32;
    PMIX_VALUE_RELEASE(value);
    return size;
}

static void write_card(uint32_t rank, char *card)
{
    for (uint32_t i = 0; i < CARD_BYTES; i++)
        card[i] = (char)((rank >> i % 3 * 8) + i);
}

static void put_card(const char *key)
{
    char card[CARD_BYTES];
    write_card(self.rank, card);
    pmix_value_t value = {PMIX_BYTE_OBJECT, .data.bo = {card, sizeof card}};
    check(PMIx_Put(PMIX_GLOBAL, key, &value) == PMIX_SUCCESS, "put");
    check(PMIx_Commit() == PMIX_SUCCESS, "commit");
}

static void check_card(uint32_t rank, const char *key)
{
    char card[CARD_BYTES];
    write_card(rank, card);
    pmix_value_t *value = get(rank, key);
    check(value->data.bo.size == sizeof card && !memcmp(value->data.bo.bytes, card, sizeof card),
          "comparing a card");
    PMIX_VALUE_RELEASE(value);
}

static void fence(void)
{
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    check(PMIx_Fence(NULL, 0, &collect, 1) == PMIX_SUCCESS, "fence");
}

int main(int count, char **arguments)
{
    misdeed = count == 4 ? arguments + 1 : NULL;
    pass("start");
    check(PMIx_Init(&self, NULL, 0) == PMIX_SUCCESS, "init");
    pass("init");
    uint32_t size = get_size(PMIX_JOB_SIZE);
    check(size == variable("OMPI_COMM_WORLD_SIZE"), "comparing the job's size");
    check(get_size(PMIX_LOCAL_SIZE) == variable("OMPI_COMM_WORLD_LOCAL_SIZE"),
          "comparing the local size");

    put_card("card");
    fence();
    pass("fence");
    report_memory((int)self.rank);
    if (self.rank == 0) {
        for (uint32_t rank = 0; rank < size; rank++)
            check_card(rank, "card");
        put_card("roster");
    }
    fence();
    check_card(0, "roster");
    check_card(self.rank + 1 < size ? self.rank + 1 : 0, "card");
    check_card(size - 1 - self.rank, "card");
    pass("end");
    if (self.rank == 0)
        printf("ok %u\n", size);
    check(PMIx_Finalize(NULL, 0) == PMIX_SUCCESS, "finalize");
    return 0;
}

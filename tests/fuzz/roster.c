#include "tests/fuzz/roster.h"

#include "runtime/boot/ops.h"
#include "runtime/net/roster.h"

enum { RANKS = 3 };

static struct fab_card cards[RANKS];

static fab_status publish(struct fab_boot *boot, const void *card, size_t bytes)
{
    for (int rank = 0; rank < RANKS; rank++) {
        memcpy(&cards[rank], card, bytes);
        if (rank != boot->rank)
            fuzz_alter(&cards[rank], bytes);
    }
    return FAB_OK;
}

static fab_status broadcast(struct fab_boot *boot, void *buffer, size_t bytes)
{
    if (boot->rank != 0)
        fuzz_alter(buffer, bytes);
    return FAB_OK;
}

static fab_status look_up(struct fab_boot *boot, int rank, void *card, size_t bytes)
{
    (void)boot;
    memcpy(card, &cards[rank], bytes);
    return FAB_OK;
}

void roster_agree(bool leading)
{
    static const struct fab_boot_ops ops = {
        .publish = publish, .broadcast = broadcast, .lookup = look_up};
    struct fab_boot boot = {.ops = &ops, .rank = !leading, .size = RANKS};
    struct fab_card card = {.wire_version = FAB_WIRE_VERSION,
                            .tcp_port = 1,
                            .transports = FAB_TRANSPORT_TCP | FAB_TRANSPORT_VERBS,
                            .host = "n1"};
    char text[] = "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\n";
    struct fab_topo_file fabric = {.path = "fabric", .text = text, .format = FAB_TOPO_SLURM};
    struct fab_roster roster = {0};
    if (fuzz_accepts(fab_roster_agree(&boot, &card, &fabric, &roster)))
        fuzz_note("%d hosts", roster.layout.hosts);
    fab_roster_destroy(&roster);
}

void roster_samples(int leading, int following)
{
    fuzz_put_byte(leading);
    FUZZ_PUT_CHANGE(struct fab_card, host_key, 1);
    FUZZ_PUT_CHANGE(struct fab_card, host[1], '3');
    fuzz_sample("cards", "2 hosts\n");

    char endless[FAB_HOST_NAME_BYTES];
    fuzz_put_byte(leading);
    fuzz_put_no_change();
    fuzz_put_change(offsetof(struct fab_card, host), memset(endless, 'x', sizeof endless),
                    sizeof endless);
    fuzz_sample("a host's name with no end", "the addresses of rank 2 arrived damaged");

    fuzz_put_byte(following);
    for (int rank = 1; rank < RANKS; rank++)
        fuzz_put_no_change();
    fuzz_put_change(FAB_SECRET_BYTES, &(uint32_t){FAB_TRANSPORT_TCP}, sizeof(uint32_t));
    fuzz_sample("a bulletin", "1 hosts\n");

    /* It failed the start with no sentence. */
    uint32_t numbers[7];
    fuzz_put_byte(following);
    for (int rank = 1; rank < RANKS; rank++)
        fuzz_put_no_change();
    fuzz_put_change(FAB_SECRET_BYTES, memset(numbers, 0xe8, sizeof numbers), sizeof numbers);
    fuzz_sample("a damaged bulletin", "what rank 0 says of the job arrived damaged");
}

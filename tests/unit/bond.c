/* When a bond asks for answers: seldom, yet never so that a sender waits for one that is not due.
 */
#include "runtime/link/bond.h"
#include "tests/unit/unit.h"

enum { PATHS_MAX = 2, FRAGMENT_BYTES = 40000 };

static struct fab_stock stock;
static struct fab_bonds bonds;
static struct fab_bond bond;
static struct fab_strand strands[PATHS_MAX];
static struct fab_path paths[PATHS_MAX];
static char payload[FRAGMENT_BYTES];
static const struct iovec piece = {payload, sizeof payload};
static const struct fab_header header = {.bytes = sizeof payload};

/* A letter for each frame: f holds a fragment, s is a signal, and capitals are urgent. */
static char sent[64];
static char carriers[64]; /* the path of each, as a digit */

static bool note_frame(struct fab_path *path, const struct fab_parcel *parcel)
{
    const char *letters = parcel->frame->flags & FAB_FRAME_NUMBERED ? "fF" : "sS";
    assert_true(strlen(sent) + 1 < sizeof sent);
    carriers[strlen(sent)] = (char)('0' + (path - paths));
    sent[strlen(sent)] = letters[(parcel->frame->flags & FAB_FRAME_URGENT) != 0];
    return true;
}

static void close_path(struct fab_path *path)
{
    (void)path;
}

static void on_change(struct fab_bond *changed)
{
    (void)changed;
}

static void on_drop(struct fab_bond *from, int strand, enum fab_drop drop, const char *why)
{
    (void)from, (void)strand, (void)why;
    assert_int_equal(drop, FAB_DROP_NEEDLESS);
}

static void open_bond(uint8_t second_tier)
{
    static const struct fab_bond_owner owner = {on_drop, on_change};
    memset(sent, 0, sizeof sent);
    memset(carriers, 0, sizeof carriers);
    strands[1].tier = second_tier;
    fab_bonds_init(&bonds, &stock);
    fab_bond_init(&bond, &bonds, &owner, NULL, FRAGMENT_BYTES, strands, PATHS_MAX);
    for (int i = 0; i < PATHS_MAX; i++) {
        paths[i] = (struct fab_path){note_frame, close_path, &strands[i].sink, .proven = true};
        fab_strand_attach(&strands[i], &paths[i], 0);
        fab_strand_open(&strands[i], 0);
    }
}

static int close_bond(void **state)
{
    (void)state;
    bond.link.close(&bond.link);
    fab_bonds_destroy(&bonds);
    fab_stock_destroy(&stock);
    stock = (struct fab_stock){0};
    memset(strands, 0, sizeof strands);
    return 0;
}

static bool send_bulk(bool last)
{
    return fab_bond_send_bulk(&bond, &header,
                              (struct fab_parcel){.pieces = &piece, .piece_count = 1}, last);
}

static void send_message(int fragments)
{
    while (fragments-- > 0)
        assert_true(send_bulk(fragments == 0));
}

static void answer(uint32_t fragments)
{
    fab_strand_receive(&strands->sink, &(struct fab_frame){.acknowledged = fragments}, payload);
}

TEST(on_a_lone_path_one_answer_does_for_several_fragments)
{
    open_bond(1);
    send_message(6);
    assert_string_equal(sent, "fffFfF");
    answer(4);
    assert_int_equal(bond.link.departed, 4);
    answer(6);
    assert_int_equal(bond.link.departed, 6);
}

TEST(each_striped_fragment_is_answered)
{
    open_bond(0);
    send_message(6);
    assert_string_equal(sent, "FFFFFF");
    assert_string_equal(carriers, "010101");
}

TEST(paths_on_one_wire_take_turns_by_the_answer)
{
    strands[1].shares_wire = true;
    open_bond(0);
    send_message(6);
    send_message(3);
    assert_string_equal(sent, "fffFfFffF");
    assert_string_equal(carriers, "000011111");
}

TEST(bulk_that_waits_behind_short_messages_asks_once)
{
    open_bond(1);
    for (int i = 0; i < 10; i++)
        assert_true(bond.link.send(&bond.link, &header, &piece, 1));
    for (int tries = 0; tries < 3; tries++) {
        assert_false(send_bulk(true));
        fab_bonds_work(&bonds);
    }
    answer(10);
    send_message(1);
    assert_string_equal(sent, "ffffffffffSF");
}

TEST(bulk_that_waits_behind_bulk_does_not_ask)
{
    open_bond(1);
    send_message(10);
    assert_false(send_bulk(true));
    fab_bonds_work(&bonds);
    assert_string_equal(sent, "fffFfffFfF");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(on_a_lone_path_one_answer_does_for_several_fragments, close_bond),
        cmocka_unit_test_teardown(each_striped_fragment_is_answered, close_bond),
        cmocka_unit_test_teardown(paths_on_one_wire_take_turns_by_the_answer, close_bond),
        cmocka_unit_test_teardown(bulk_that_waits_behind_short_messages_asks_once, close_bond),
        cmocka_unit_test_teardown(bulk_that_waits_behind_bulk_does_not_ask, close_bond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

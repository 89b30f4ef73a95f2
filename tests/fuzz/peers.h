/* Plays all the peers of one net. The product runs as ever, but on one thread: each time that it
 * would sleep, the input's next step is taken and the service gets a turn. After the last step,
 * every peer is lost.
 *
 * Connections are socket pairs, numbered as they are made by either side. A peer may instead be
 * plugged: its fragments then pass no handshake and no bond. */
#ifndef FAB_TESTS_FUZZ_PEERS_H
#define FAB_TESTS_FUZZ_PEERS_H

#include "tests/fuzz/stage.h"

#include "runtime/net/handshake.h"

/* With `plugged`, all ranks are so from the start. `ended` is called after the last step. */
void peers_open(bool plugged, void (*ended)(void));
void peers_close(void);

/* Makes `card` that of `rank`, on a host of its own. */
void peers_move_card(struct fab_card *card, int rank);

/* ---- Steps for samples. Peers are numbered as ranks, and outsiders after them. ---- */

void peers_put_wait(int milliseconds);
void peers_put_call(void);
void peers_put_hang_up(int connection);

/* Follow it with a change to the greeting. */
void peers_put_greeting(int connection, enum fab_greeting_kind kind, int from);
void peers_put_hearing(int connection); /* of one greeting */
void peers_put_frame(int connection, struct fab_frame frame, const void *payload);
void peers_put_echo(int connection); /* of all that has come on it */

void peers_put_plug(int peer); /* again to make its link full, or no longer */

/* `payload` may be NULL for zeros. */
void peers_put_fragment(int peer, struct fab_header header, const void *payload);

/* `peer` sends the oldest fragment of `sent_type` that any plugged peer has got, as a `type`. */
void peers_put_reflection(int peer, int sent_type, int type);

#endif

/* Driving requests: one pass over all of them, and the wait that repeats it. */
#ifndef FAB_RUNTIME_ENGINE_PROGRESS_H
#define FAB_RUNTIME_ENGINE_PROGRESS_H

#include "runtime/engine/request.h"

/* Starts the request, and takes it as far as it goes without waiting. */
void fab_progress_start(fab_request *request);

/* One pass for a caller that polls in a loop of its own, which needs the same care as a wait. */
void fab_progress_poll(struct fab_engine *engine);

/* Turn number `turn` of a short wait for a fragment, by a call that is no request yet and so must
 * keep the lock. Returns false, having done nothing, if the wait must become a request's. */
bool fab_progress_bide(struct fab_engine *engine, struct fab_peer *peer, unsigned turn);

/* Only the second makes a pass. */
bool fab_progress_has_finished(fab_request *request);
bool fab_progress_test(fab_request *request);

/* Until the request has finished. It gives up the lock now and then. */
void fab_progress_wait(fab_request *request);

/* The same for one of several, as in fab_wait_any(). Gives its index. */
size_t fab_progress_wait_any(struct fab_engine *engine, fab_request *const *requests, size_t count);

/* The same for anything that health/ brings about. */
void fab_progress_wait_until(struct fab_engine *engine, bool (*holds)(const void *),
                             const void *subject);

/* Whether the service thread acts on notices while the application computes. */
void fab_progress_attend(struct fab_engine *engine, bool attending);

/* The status of a finished request, with the last error set. The request is then idle. */
fab_status fab_progress_collect(fab_request *request);

/* These two are called without the lock. */
fab_status fab_progress_thread_start(struct fab_engine *engine);
void fab_progress_thread_stop(struct fab_engine *engine);

/* Tells whichever threads drive the engine that a request was left to them. */
void fab_progress_hand_over(struct fab_engine *engine);

#endif

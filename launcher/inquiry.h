/* The front's search for the rank that keeps a fence from ending. It runs when a waiting rank asks:
 * each host names its absentee, and the likeliest is the answer for all. */
#ifndef FAB_LAUNCHER_INQUIRY_H
#define FAB_LAUNCHER_INQUIRY_H

#include "launcher/job.h"
#include "launcher/protocol.h"

/* `answer` runs at the end of each inquiry, with a phrase that may be empty. */
void fab_inquiry_open(const struct fab_job *job, void (*answer)(const char *absentee));

/* Returns whether it has begun, so that the hosts are to be asked. One that is under way serves. */
bool fab_inquiry_request(bool tell_user);

void fab_inquiry_hear(int rank, enum fab_absence absence);

/* Ends it with no answer. */
void fab_inquiry_drop(void);

#endif

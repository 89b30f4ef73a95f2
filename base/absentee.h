/* How a rank asks fabrun, through PMIx, who keeps a fence from ending. The answer to either query
 * is a phrase such as "rank 2 on h3, which is stopped", or is empty. */
#ifndef FAB_BASE_ABSENTEE_H
#define FAB_BASE_ABSENTEE_H

/* Also a key of the job's, where the queries are understood. */
#define FAB_QUERY_ABSENTEE "fabrun.absentee"

/* From a rank that has given up. fabrun then tells the user too, since it is about to end ranks
 * that have yet to. */
#define FAB_QUERY_CULPRIT "fabrun.culprit"

#endif

/* A short round trip through stops at known distances. */
#ifndef FAB_TOPO_FABRIC_TOUR_H
#define FAB_TOPO_FABRIC_TOUR_H

/* With more, the search would hold up the start of a job. */
enum { FAB_TOUR_STOPS_MAX = 1024 };

/* `distances` is a symmetric table of `count` by `count`. Fills `order`, so that the longest leg
 * is the one from the last stop back to the first. Where it makes no difference, stops keep their
 * order. */
void fab_tour_find(const int *distances, int count, int *order);

#endif

/* How much traffic this host can take, in hosts' NICs. A job's cost model needs that to tell a
 * switch, where aggregating wins, from a host like any other, where it would be the bottleneck. */
#ifndef FAB_TOOLS_AGG_CAPACITY_H
#define FAB_TOOLS_AGG_CAPACITY_H

#include "runtime/net/net.h"
#include "runtime/offload/protocol.h"

struct fab_profile agg_profile(const struct fab_net *net, const struct fab_introduction *job);

#endif

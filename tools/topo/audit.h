/* Finds links that differ from those around them. No file says how a fabric was meant to be wired,
 * so the majority stands in for the plan. */
#ifndef FAB_TOOLS_TOPO_AUDIT_H
#define FAB_TOOLS_TOPO_AUDIT_H

#include "topo/fabric/fabric.h"

#include <jansson.h>

/* Each is a list of {from, to, message}, for the caller to free. `to` may be null. */
struct topo_findings {
    json_t *miswired, *slow, *missing;
};

struct topo_findings topo_audit(const struct fab_fabric *fabric);

#endif

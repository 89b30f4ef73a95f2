#include "runtime/link/self.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdlib.h>

static bool send_to_self(struct fab_link *link, const struct fab_header *header,
                         const struct iovec *pieces, int piece_count)
{
    link->sink->deliver(link->sink, header, piece_count > 0 ? pieces->iov_base : "");
    return true;
}

static bool settled(struct fab_link *link)
{
    (void)link;
    return true;
}

static void close_link(struct fab_link *link)
{
    free(link);
}

fab_status fab_self_link_open(struct fab_sink *sink, struct fab_link **link)
{
    *link = malloc(sizeof **link);
    if (!*link)
        return fab_fail_memory("a link");
    **link =
        (struct fab_link){send_to_self, settled, close_link, NULL, sink, .payload_max = FAB_MIB};
    return FAB_OK;
}

/* Alone in its file, so that a tool which links both libfabcoll and its own copy of base gets the
 * library's definition, and with it the library's errors. */
#include "base/status.h"

const char *fab_last_error(void)
{
    return fab_error_get();
}

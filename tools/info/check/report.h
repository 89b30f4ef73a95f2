/* What the tests mean: which link is to blame for each pair that did badly. */
#ifndef FAB_TOOLS_INFO_CHECK_REPORT_H
#define FAB_TOOLS_INFO_CHECK_REPORT_H

#include "tools/common/json.h"
#include "tools/info/check/rails.h"

json_t *check_report_make(const struct check_crowd *crowd, const struct check_rails *rails);
void check_report_print(const json_t *report);

#endif

/* What is wrong, and what to do about it. A fault stops or cripples jobs, and makes the exit status
 * 1. A warning may cost speed. */
#ifndef FAB_TOOLS_INFO_PROBLEMS_H
#define FAB_TOOLS_INFO_PROBLEMS_H

#include "base/status.h"
#include "tools/common/json.h"

enum info_severity { INFO_WARNING, INFO_FAULT };

struct info_text {
    char text[2 * FAB_SENTENCE_MAX];
};

struct info_text info_format(const char *format, ...) FAB_PRINTF(1, 2);

/* Appends to the array `problems`, and returns the new item. `kind` is for programs to match. */
json_t *info_problem(json_t *problems, enum info_severity severity, const char *kind,
                     struct info_text problem, struct info_text fix);

void info_print_problems(const json_t *problems);
bool info_found_fault(void);

#endif

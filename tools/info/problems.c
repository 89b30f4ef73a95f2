#include "tools/info/problems.h"

#include <stdarg.h>

static bool found_fault;

struct info_text info_format(const char *format, ...)
{
    struct info_text text;
    va_list values;
    va_start(values, format);
    vsnprintf(text.text, sizeof text.text, format, values);
    va_end(values);
    return text;
}

json_t *info_problem(json_t *problems, enum info_severity severity, const char *kind,
                     struct info_text problem, struct info_text fix)
{
    found_fault |= severity == INFO_FAULT;
    json_t *item = json_pack("{s:s, s:s, s:o, s:o}", "severity",
                             severity == INFO_FAULT ? "fault" : "warning", "kind", kind, "problem",
                             tool_json_text(problem.text), "fix", tool_json_text(fix.text));
    tool_json_append(problems, item);
    return item;
}

void info_print_problems(const json_t *problems)
{
    size_t index;
    const json_t *item;
    putchar('\n');
    json_array_foreach (problems, index, item)
        printf("%s: %s\n  fix: %s\n", tool_json_string(item, "severity"),
               tool_json_string(item, "problem"), tool_json_string(item, "fix"));
    if (json_array_size(problems) == 0)
        puts("No problems found.");
}

bool info_found_fault(void)
{
    return found_fault;
}

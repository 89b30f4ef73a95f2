#include "runtime/engine/journal.h"

#include "runtime/engine/comm.h"
#include "runtime/engine/signature.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

FAB_PRINTF(2, 3) static void append(struct fab_journal_text *to, const char *format, ...)
{
    size_t used = strlen(to->text);
    va_list values;
    va_start(values, format);
    vsnprintf(to->text + used, sizeof to->text - used, format, values);
    va_end(values);
}

struct fab_journal_text fab_journal_name(const struct fab_journal_entry *entry)
{
    const struct fab_signature *signature = &entry->signature;
    struct fab_journal_text name = {""};
    if (fab_journal_is_collective(entry))
        append(&name, "%s #%" PRId64, fab_signature_name(signature).text, entry->number);
    else if (signature->collective == FAB_JOURNAL_SEND)
        append(&name, "send to rank %d", signature->root);
    else if (signature->collective != FAB_JOURNAL_RECEIVE)
        append(&name, "probe");
    else if (signature->root == FAB_ANY_RANK)
        append(&name, "recv from any rank");
    else
        append(&name, "recv from rank %d", signature->root);
    return name;
}

static void describe_collective(const struct fab_signature *signature, struct fab_journal_text *to)
{
    const struct fab_collective_traits *traits = &fab_collectives[signature->collective];
    const char *dtype = fab_dtype_name((fab_dtype)signature->dtype);
    const char *op = fab_op_name((fab_op)signature->op);
    if (!signature->uneven)
        append(to, "%" PRIu64 " ", signature->count);
    append(to, "%s", dtype ? dtype : "records");
    if (traits->reduces)
        append(to, ", %s", op ? op : "a user function");
    if (traits->rooted)
        append(to, ", root %d", signature->root);
}

struct fab_journal_text fab_journal_arguments(const struct fab_journal_entry *entry)
{
    const struct fab_signature *signature = &entry->signature;
    struct fab_journal_text arguments = {""};
    if (signature->collective == FAB_BARRIER || signature->collective == FAB_JOURNAL_OTHER)
        return arguments;
    if (fab_journal_is_collective(entry))
        describe_collective(signature, &arguments);
    else if (entry->number == FAB_ANY_TAG)
        append(&arguments, "%" PRIu64 " bytes, any tag", signature->count);
    else
        append(&arguments, "%" PRIu64 " bytes, tag %" PRId64, signature->count, entry->number);
    return arguments;
}

struct fab_journal_text fab_journal_comm(const struct fab_journal_entry *entry)
{
    struct fab_journal_text name = {"world"};
    if (entry->comm != FAB_WORLD_ID)
        snprintf(name.text, sizeof name.text, "%08" PRIx32, (uint32_t)entry->comm);
    return name;
}

#include "tools/info/counters.h"

#include "base/integer.h"
#include "tools/info/sysfs.h"

#include <fnmatch.h>

/* Patterns for the names of the InfiniBand standard, Linux's interfaces, and the drivers mlx5,
 * bnxt_re, irdma and rxe. */
static const struct {
    const char *name, *patterns;
} groups[] = {
    {"errors", "@(symbol_error|link_error_recovery|link_downed|port_rcv_errors|"
               "port_rcv_remote_physical_errors|local_link_integrity_errors|"
               "excessive_buffer_overrun_errors|rx_icrc_encapsulated|[rt]x_errors|rx_crc_errors)"},
    {"retransmits", "@(packet_seq_err|out_of_sequence|local_ack_timeout_err|duplicate_request|"
                    "implied_nak_seq_err|rnr_nak_retry_err|roce_adp_retrans|to_retransmits|"
                    "seq_err_naks_rcvd|RetransSegs|out_of_seq_request|rcvd_seq_err|"
                    "completer_retry_err|retry_exceeded_err)"},
    {"congestion", "@(*cnp*|*ecn_marked*|*pause*|*pfc*frames*|*xoff*|port_xmit_wait|"
                   "port_xmit_discards|out_of_buffer|[rt]x_dropped|rx_discards_phy)"},
};

static const char *group_of(const char *name)
{
    for (size_t i = 0; i < FAB_LENGTH(groups); i++)
        if (fnmatch(groups[i].patterns, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return groups[i].name;
    return NULL;
}

void info_counters_add(json_t *counters, const char *name, json_t *value)
{
    const char *group = group_of(name);
    if (group && json_is_integer(value)) {
        if (!json_object_get(counters, group))
            tool_json_set(counters, group, json_object());
        json_object_set(json_object_get(counters, group), name, value);
    }
    json_decref(value);
}

/* Reading a counter may take a command to the firmware, so the others are left unread. */
void info_counters_read(json_t *counters, const char *folder, const char *name)
{
    json_t *files = info_list(folder, name), *file;
    size_t index;
    json_array_foreach (files, index, file)
        if (group_of(json_string_value(file)))
            info_counters_add(
                counters, json_string_value(file),
                info_read_number(info_path(folder, name).text, json_string_value(file)));
    json_decref(files);
}

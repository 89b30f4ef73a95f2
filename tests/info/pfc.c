/* No device in the labs has PFC, so this makes up the kernel's answer, and the facts that follow.
 */
#include "tests/unit/unit.h"
#include "tools/info/diagnose.h"
#include "tools/info/ethernet.h"

#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>

struct answer {
    struct nlmsghdr header;
    struct dcbmsg message;
    struct rtattr name_header;
    char name[8];
    struct rtattr ieee_header, pfc_header;
    char pfc[sizeof(struct ieee_pfc)];
};

TEST(priorities_are_read_from_the_kernels_answer)
{
    struct answer answer = {{sizeof answer, RTM_GETDCB, 0, 0, 0},
                            {AF_UNSPEC, DCB_CMD_IEEE_GET, 0},
                            {RTA_LENGTH(sizeof "eth0"), DCB_ATTR_IFNAME},
                            "eth0",
                            {RTA_LENGTH(RTA_LENGTH(sizeof answer.pfc)), DCB_ATTR_IEEE},
                            {RTA_LENGTH(sizeof answer.pfc), DCB_ATTR_IEEE_PFC},
                            ""};
    memcpy(answer.pfc, &(struct ieee_pfc){.pfc_cap = 8, .pfc_en = 0x88}, sizeof answer.pfc);
    json_t *found = info_pfc_parse(&answer, sizeof answer), *expected = json_pack("[i, i]", 3, 7);
    assert_true(json_equal(found, expected));
    json_decref(found);
    json_decref(expected);
    for (size_t bytes = 0; bytes < sizeof answer; bytes++)
        assert_true(json_is_null(info_pfc_parse(&answer, bytes)));
    answer.header.nlmsg_type = NLMSG_ERROR;
    assert_true(json_is_null(info_pfc_parse(&answer, sizeof answer)));
}

static bool is_called_lossy(const char *facts)
{
    char text[512];
    snprintf(text, sizeof text,
             "{\"ports\": [{\"allowed\": true, \"state\": \"ACTIVE\", \"interface\": \"e0\"}],"
             " \"interfaces\": [{\"name\": \"e0\", %s}]}",
             facts);
    json_t *host = json_loads(text, 0, NULL), *problems = json_array();
    info_diagnose(host, &(struct fab_settings){.transports = FAB_TRANSPORT_VERBS}, problems);
    bool lossy = strcmp(tool_json_string(json_array_get(problems, 0), "kind"), "lossy") == 0;
    json_decref(host);
    json_decref(problems);
    return lossy;
}

TEST(roce_without_flow_control_is_a_problem)
{
    assert_true(is_called_lossy("\"pfc_priorities\": []"));
    assert_false(is_called_lossy("\"pfc_priorities\": [3]"));
    assert_false(is_called_lossy("\"pfc_priorities\": null"));
    assert_false(is_called_lossy("\"pfc_priorities\": [], \"pause\": {\"receive\": true}"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(priorities_are_read_from_the_kernels_answer),
        cmocka_unit_test(roce_without_flow_control_is_a_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

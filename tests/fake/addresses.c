/* Which ports are paired, how their packets are addressed, and the settings for that. */
#include "tests/fake/job.h"

/* Runs the job, then requires `condition` of each `flow`, whose address is `path`. */
#define FINISH_WITH_FLOWS(job, settings, condition)                                                \
    do {                                                                                           \
        job_run(job, settings, exercise_on_verbs);                                                 \
        fab_list_each (node, &(job)->fabric->flows) {                                              \
            const struct fake_flow *flow = FAKE_FLOW(node);                                        \
            __attribute__((unused)) const struct ibv_ah_attr *path = &flow->attributes.ah_attr;    \
            REQUIRE(condition);                                                                    \
        }                                                                                          \
        job_close(job);                                                                            \
    } while (0)

static int host_of(const struct fake_flow *flow)
{
    return flow->from->device->host->index;
}

SCENARIO(roce_needs_no_settings)
{
    struct job *job = job_create(4, ROCE, 1);
    FINISH_WITH_FLOWS(job, "", path->grh.sgid_index == 3 && path->grh.traffic_class == 106);
    REQUIRE(!was_logged("fabcoll"));
}

SCENARIO(infiniband_goes_by_lid)
{
    struct job *job = job_create(3, INFINIBAND, 2);
    FINISH_WITH_FLOWS(job, "", !path->is_global && path->dlid == flow->to->facts.lid);
}

SCENARIO(infiniband_has_a_grh_only_where_needed)
{
    struct job *job = job_create(4, INFINIBAND, 1);
    fake_set_gid(port_of(job, 2, 0), 0, IBV_GID_TYPE_IB, "fec0::301");
    port_of(job, 3, 0)->facts.flags = IBV_QPF_GRH_REQUIRED;
    FINISH_WITH_FLOWS(job, "",
                      path->is_global == (host_of(flow) > 1 || flow->to->device->host->index > 1));
}

SCENARIO(an_ethernet_port_with_a_lid_is_still_ethernet)
{
    struct job *job = job_create(2, ROCE, 1);
    port_of(job, 0, 0)->facts.lid = port_of(job, 1, 0)->facts.lid = 1;
    FINISH_WITH_FLOWS(job, "", path->is_global);
}

SCENARIO(each_host_finds_its_gid_beyond_holes)
{
    struct job *job = job_create(2, ROCE, 1);
    EACH_HOST (host, job) {
        struct fake_port *port = host->devices->ports;
        fake_move_gid(port, 3, 9 + 6 * host->index);
        fake_move_gid(port, 0, 7);
        fake_set_gid(port, 5, IBV_GID_TYPE_ROCE_V2, host->index ? "fd00::2" : "fd00::1");
    }
    FINISH_WITH_FLOWS(job, "", path->grh.sgid_index == 9 + 6 * host_of(flow));
}

SCENARIO(routable_ipv6_goes_before_link_local)
{
    struct job *job = job_create(2, ROCE, 1);
    EACH_HOST (host, job) {
        fake_set_gid(host->devices->ports, 3, IBV_GID_TYPE_ROCE_V2, "::");
        fake_set_gid(host->devices->ports, 6, IBV_GID_TYPE_ROCE_V2,
                     host->index ? "fd00::2" : "fd00::1");
    }
    FINISH_WITH_FLOWS(job, "", path->grh.sgid_index == 6);
}

SCENARIO(the_smaller_mtu_is_used)
{
    struct job *job = job_create(2, ROCE, 1);
    port_of(job, 1, 0)->facts.active_mtu = IBV_MTU_1024;
    FINISH_WITH_FLOWS(job, "", flow->attributes.path_mtu == IBV_MTU_1024);
}

/* Short packets get through, so only a probe of full size can tell. */
SCENARIO(a_switch_with_a_smaller_mtu_is_found_by_probing)
{
    struct job *job = job_create(2, ROCE, 2);
    port_of(job, 0, 0)->switch_mtu = IBV_MTU_1024;
    job_finish(job, HASTY, exercise_on_verbs);

    job = job_create(2, ROCE, 1);
    port_of(job, 0, 0)->switch_mtu = IBV_MTU_1024;
    job_finish(job, HASTY "transport=verbs,tcp", exercise_on_tcp);
    REQUIRE(was_logged("falling back to TCP"));
}

static void set_pkeys(struct fake_port *port, uint16_t a, uint16_t b, uint16_t c, uint16_t d)
{
    memcpy(port->pkeys, (uint16_t[]){a, b, c, d}, sizeof port->pkeys);
}

static struct job *create_partitioned_job(void)
{
    struct job *job = job_create(2, INFINIBAND, 1);
    set_pkeys(port_of(job, 0, 0), 0x7fff, 0x8005, 0, 0x8007);
    set_pkeys(port_of(job, 1, 0), 0x7fff, 0x0007, 0x8005, 0);
    return job;
}

SCENARIO(pkeys_go_by_value)
{
    struct job *job = create_partitioned_job();
    FINISH_WITH_FLOWS(job, "", flow->from->pkeys[flow->attributes.pkey_index] == 0x8005);
    job = create_partitioned_job();
    FINISH_WITH_FLOWS(job, "pkey=0x8007", flow->attributes.pkey_index == (host_of(flow) ? 1 : 3));
    job = create_partitioned_job();
    job->refusal = "fake0:1 is not in the partition";
    job_finish(job, "pkey=0x8009", NULL);
}

SCENARIO(settings_reach_the_device)
{
    struct job *job = job_create(2, ROCE, 1);
    FINISH_WITH_FLOWS(job, "gid_index=1 traffic_class=162 service_level=5 ack_timeout=17 log=info",
                      path->grh.sgid_index == 1 && path->grh.traffic_class == 162 &&
                          path->sl == 5 && flow->attributes.timeout == 17);
    REQUIRE(was_logged("GID 1 (fe80::101: as set)") && was_logged("traffic class 162"));

    job = job_create(2, ROCE, 1);
    job->refusal = "no GID at FABCOLL_GID_INDEX=4";
    job_finish(job, "gid_index=4", NULL);
}

SCENARIO(devices_are_chosen_by_either_name)
{
    static const char *const settings[] = {"devices=fake1", "devices=fake1:1", "devices=rail1",
                                           "devices=^fake0,rail2"};
    for (size_t i = 0; i < FAB_LENGTH(settings); i++) {
        struct job *job = job_create(2, ROCE, 3);
        FINISH_WITH_FLOWS(job, settings[i], flow->from->network == 1);
    }
    struct job *job = job_create(2, ROCE, 1);
    job->refusal = "FABCOLL_DEVICES";
    job_finish(job, "devices=mlx5_0", NULL);
}

static void use_two_rails(struct rank *rank)
{
    warm_up(rank, 2, 1);
    exercise_on_verbs(rank);
}

SCENARIO(rails_are_paired_by_subnet)
{
    struct job *job = job_create(2, ROCE, 0);
    EACH_HOST (host, job)
        for (int rail = 0; rail < 2; rail++)
            fake_add_device(host, ROCE, rail ^ host->index);
    job_finish(job, "", use_two_rails);
    REQUIRE(!was_logged("warning"));
}

SCENARIO(two_rails_meet_one)
{
    struct job *job = job_create(2, ROCE, 0);
    fake_add_device(&job->fabric->hosts[0], ROCE, 0);
    EACH_HOST (host, job)
        fake_add_device(host, ROCE, 1);
    FINISH_WITH_FLOWS(job, "", flow->from->network == 1);
}

static void use_second_port(struct rank *rank)
{
    REPEAT_UNTIL(rank, bytes_sent(&rank->host->devices->ports[1]) > BUFFER_BYTES, exercise(rank));
}

SCENARIO(both_ports_of_a_device_are_used)
{
    struct job *job = job_create(2, INFINIBAND, 1);
    EACH_HOST (host, job)
        fake_add_port(host->devices, INFINIBAND, 1);
    job_finish(job, "", use_second_port);
}

SCENARIO(more_ports_than_can_be_used_do_no_harm)
{
    job_finish(job_create(2, ROCE, FAKE_DEVICES_MAX), "", exercise_on_verbs);
}

static void fail_for_link_layers(struct rank *rank)
{
    REQUIRE(try_sum(rank, rank->plain, 4) != FAB_OK);
    REQUIRE_WORDS(fab_last_error(), "no RDMA ports of the same kind");
}

SCENARIO(unlike_link_layers_are_never_paired)
{
    struct job *job = job_create(2, ROCE, 0);
    EACH_HOST (host, job)
        for (int place = 0; place < 2; place++)
            fake_add_device(host, place == host->index ? ROCE : INFINIBAND, 0);
    FINISH_WITH_FLOWS(job, "", flow->from->facts.link_layer == flow->to->facts.link_layer);

    for (int tcp = 0; tcp < 2; tcp++) {
        job = job_create(2, ROCE, 0);
        EACH_HOST (host, job)
            fake_add_device(host, host->index ? ROCE : INFINIBAND, 0);
        job_finish(job, tcp ? "transport=verbs,tcp" : "",
                   tcp ? exercise_on_tcp : fail_for_link_layers);
    }
    REQUIRE(was_logged("falling back to TCP"));
}

/* Two separate InfiniBand fabrics mostly have the same default prefix, so nothing but their
 * names tells which ports are cabled together. */
SCENARIO(crossed_infiniband_rails_mean_tcp)
{
    struct job *job = job_create(2, INFINIBAND, 0);
    EACH_HOST (host, job)
        for (int rail = 0; rail < 2; rail++)
            fake_add_device(host, INFINIBAND, rail ^ host->index);
    job_finish(job, HASTY "transport=verbs,tcp", exercise_on_tcp);
    REQUIRE(was_logged("falling back to TCP"));
}

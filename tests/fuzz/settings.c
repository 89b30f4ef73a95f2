/* Settings, what their values hold, tuning files, and other programs' variables. */
#include "tests/fuzz/fuzz.h"

#include "base/hostlist.h"
#include "coll/tuning.h"
#include "runtime/boot/environment.h"
#include "runtime/offload/tether.h"
#include "topo/host/visible.h"

#include <inttypes.h>
#include <unistd.h>

enum form { SETTING, VARIABLES, TUNING, FORMS };

enum { VARIABLES_MAX = 16, GPUS = 4 };

static fab_status note_aggregator(const char *text, void *count)
{
    struct fab_aggregator_address address;
    if (++*(int *)count > FAB_AGGREGATORS_MAX)
        return fab_fail(FAB_ERR_SETTING, "there are too many");
    FAB_TRY(fab_aggregator_address_parse(text, &address));
    fuzz_note("aggregator %s, port %d", address.name, address.port);
    return FAB_OK;
}

static void use_settings(const struct fab_settings *settings)
{
    fuzz_require(settings->timeout > 0 && fab_clock_from_seconds(settings->timeout) >= 0);
    fuzz_require(settings->queue_pairs >= 1 && settings->queue_pairs <= FAB_QUEUE_PAIRS_MAX);
    fuzz_note("timeout %g, transports %u, pkey %d, eth0 %d", settings->timeout,
              settings->transports, settings->pkey,
              fab_devices_allow_port(settings->devices, "mlx5_0", 1, "eth0"));
    int count = 0;
    if (*settings->aggregators == '[')
        fuzz_accepts(note_aggregator(settings->aggregators, &count));
    else
        fuzz_accepts(fab_hostlist_expand(settings->aggregators, note_aggregator, &count));
}

static void read_launchers_variables(void)
{
    struct fab_torch_variables torch;
    if (!fab_environment_has_torch())
        fuzz_accepts(fab_environment_expect_alone());
    else if (fuzz_accepts(fab_environment_read_torch(&torch)))
        fuzz_note("rank %d of %d at %s, port %d", torch.rank, torch.size, torch.host, torch.port);

    static const uint16_t vendors[] = {FAB_VENDOR_NVIDIA, FAB_VENDOR_AMD, FAB_VENDOR_INTEL};
    for (size_t i = 0; i < FAB_LENGTH(vendors); i++) {
        struct fab_gpu gpus[GPUS] = {{.device.pci.vendor = vendors[i]}};
        struct fab_visible_gpus visible;
        fab_visible_gpus_find(&visible, &(struct fab_host){.gpus = gpus, .gpu_count = GPUS},
                              environ);
        for (int gpu = 0; gpu < visible.count; gpu++)
            fuzz_require(visible.gpus[gpu] >= 0 && visible.gpus[gpu] < GPUS);
        fuzz_note("%d GPUs", visible.count);
    }
}

static void read_tuning(void)
{
    struct fab_tuning tuning;
    if (fuzz_accepts(fab_tuning_load(&tuning, fuzz_file())))
        fuzz_note("%zu rules\ndigest %" PRIx64, tuning.rule_count, tuning.digest);
    for (const struct fab_tuning_rule *rule = tuning.rules;
         rule && rule < tuning.rules + tuning.rule_count; rule++)
        fuzz_require(rule->collective < FAB_COLLECTIVE_COUNT && rule->hosts >= 1 &&
                     rule->hosts <= rule->ranks);
    fab_tuning_destroy(&tuning);
}

void fuzz_target(void)
{
    enum form form = fuzz_byte() % FORMS;
    if (form == TUNING) {
        read_tuning();
        return;
    }
    char *variables[VARIABLES_MAX + 1] = {0}, **real = environ;
    for (int i = 0; form == VARIABLES && i < VARIABLES_MAX && fuzz_has_more(); i++)
        variables[i] = fuzz_text();
    environ = variables;
    fab_log_configure(FAB_LOG_NONE, -1);

    struct fab_settings settings;
    fab_status status = fab_settings_load(&settings);
    while (form == SETTING && status == FAB_OK && fuzz_has_more()) {
        const char *key = fuzz_text();
        status = fab_settings_set(&settings, key, fuzz_text());
    }
    if (fuzz_accepts(status))
        use_settings(&settings);
    if (form == VARIABLES)
        read_launchers_variables();
    environ = real;
}

/* `texts` has a '|' after each. */
static void put_texts(enum form form, const char *texts)
{
    fuzz_put_byte(form);
    for (; *texts; texts++)
        fuzz_put_byte(*texts == '|' ? '\0' : *texts);
}

static void limits(void)
{
    put_texts(SETTING, "DEVICES|");
    fuzz_repeat(FAB_SETTING_TEXT_MAX, "x");
    fuzz_sample("a long setting", "FABCOLL_DEVICES is longer than 1023 bytes");

    put_texts(SETTING, "AGGREGATORS|");
    fuzz_repeat(61, "x");
    fuzz_sample("an aggregator's long name", "a name of at most 60 bytes");

    /* These two were cut short, and what was left was believed. */
    put_texts(VARIABLES, "WORLD_SIZE=8|RANK=");
    fuzz_repeat(300, "0");
    fuzz_print("5");
    fuzz_sample("a long number", "RANK is longer than 255 bytes");
    put_texts(VARIABLES, "WORLD_SIZE=8|RANK=1|MASTER_PORT=1|MASTER_ADDR=");
    fuzz_repeat(256, "h");
    fuzz_sample("a long address", "MASTER_ADDR is longer than 255 bytes");

    put_texts(TUNING, "fabcoll-tuning 1\n");
    fuzz_repeat(FAB_MIB / 16, "barrier 2 1 0 ring\n");
    fuzz_sample("a tuning file past its size", "larger than the limit of 1048576 bytes");
}

void fuzz_samples(void)
{
    put_texts(SETTING, "timeout| 1.5m |FABCOLL_TRANSPORT|shm, tcp|PKEY|0x8001|DEVICES|^eth0|");
    fuzz_sample("settings", "timeout 90, transports 5, pkey 32769, eth0 0\n");
    put_texts(SETTING, "AGGREGATORS|sw1,leaf[1-2]:9|");
    fuzz_sample("aggregators", "sw1, port 7468\naggregator leaf1, port 9\n");
    put_texts(SETTING, "AGGREGATORS|[2001:db8::1]:80|");
    fuzz_sample("an IPv6 aggregator", "2001:db8::1, port 80\n");

    fuzz_put_byte(SETTING);
    for (size_t i = 0; fab_setting_at(i); i++) {
        fuzz_put_text(fab_setting_at(i)->name);
        fuzz_put_text(fab_setting_at(i)->default_value);
    }
    fuzz_sample("every default", "timeout 1800, transports 7, pkey -1, eth0 1\n");

    put_texts(VARIABLES, "FABCOLL_TIMEOUT=5|FABCOLL_LATER=1|RANK=1|WORLD_SIZE=2|MASTER_ADDR=[::1]|"
                         "MASTER_PORT=29500|TORCHELASTIC_USE_AGENT_STORE=True|");
    fuzz_sample("torchrun", "rank 1 of 2 at ::1, port 29500\n");
    put_texts(VARIABLES, "SLURM_STEP_ID=0|SLURM_NTASKS=4|PMI_SIZE=1|");
    fuzz_sample("srun", "SLURM_NTASKS=4 says that this is one of several tasks");
    put_texts(VARIABLES, "CUDA_VISIBLE_DEVICES=3, 1,GPU-ab|ROCR_VISIBLE_DEVICES=0,1,2|"
                         "HIP_VISIBLE_DEVICES=2|ZE_AFFINITY_MASK=0,1,3|");
    fuzz_sample("visible GPUs", "2 GPUs\n1 GPUs\n3 GPUs\n");

    put_texts(TUNING, "fabcoll-tuning 1\n# a comment\nallreduce 8 2 0 tree\r\n"
                      "AllReduce\t8 2 64KiB ring\nfabcoll-tuning 1\nbarrier 2 1 0 auto\n");
    fuzz_sample("a tuning file", "3 rules\n");
    limits();
}

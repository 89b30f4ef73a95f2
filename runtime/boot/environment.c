#include "runtime/boot/environment.h"

#include "base/integer.h"
#include "base/text.h"
#include "runtime/boot/boot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Slurm numbers its batch, extern and interactive steps from here. */
#define SLURM_SPECIAL_STEPS INT64_C(0xfffffff0)

struct value {
    char text[FAB_HOST_NAME_MAX];
};

static struct value value_of(const char *name)
{
    struct value value;
    const char *text = getenv(name);
    snprintf(value.text, sizeof value.text, "%s", text ? text : "");
    const char *trimmed = fab_text_trim(value.text);
    memmove(value.text, trimmed, strlen(trimmed) + 1);
    return value;
}

static bool is_set(const char *name)
{
    return value_of(name).text[0] != '\0';
}

/* -1 if the variable is not a number. */
static int64_t number_of(const char *name)
{
    uint64_t number;
    return fab_text_to_count(value_of(name).text, INT64_MAX, &number) ? (int64_t)number : -1;
}

/* value_of() would cut it short. */
static fab_status check_length(const char *name)
{
    const char *text = getenv(name);
    if (text && strlen(text) >= sizeof(struct value))
        return fab_fail(FAB_ERR_BOOTSTRAP, "%s is longer than %zu bytes", name,
                        sizeof(struct value) - 1);
    return FAB_OK;
}

static fab_status read_number(const char *name, int least, int most, int *value)
{
    FAB_TRY(check_length(name));
    int64_t number = number_of(name);
    if (number < least || number > most)
        return fab_fail(FAB_ERR_BOOTSTRAP, "%s is \"%s\", but must be a number from %d to %d", name,
                        value_of(name).text, least, most);
    *value = (int)number;
    return FAB_OK;
}

bool fab_environment_has_pmix(void)
{
    return is_set("PMIX_NAMESPACE");
}

bool fab_environment_has_torch(void)
{
    return is_set("RANK") && is_set("WORLD_SIZE");
}

bool fab_environment_torch_differs(int rank, int size)
{
    return number_of("RANK") != rank || number_of("WORLD_SIZE") != size;
}

fab_status fab_environment_read_torch(struct fab_torch_variables *torch)
{
    *torch = (struct fab_torch_variables){0};
    FAB_TRY(read_number("WORLD_SIZE", 1, FAB_RANKS_MAX, &torch->size));
    FAB_TRY(read_number("RANK", 0, torch->size - 1, &torch->rank));
    if (torch->size == 1)
        return FAB_OK;
    if (!is_set("MASTER_ADDR") || !is_set("MASTER_PORT"))
        return fab_fail(FAB_ERR_BOOTSTRAP,
                        "WORLD_SIZE is %d but %s is not set: give every rank the MASTER_ADDR of "
                        "rank 0's host and a MASTER_PORT that is free there",
                        torch->size, is_set("MASTER_ADDR") ? "MASTER_PORT" : "MASTER_ADDR");
    int port = 0;
    FAB_TRY(read_number("MASTER_PORT", 1, UINT16_MAX, &port));
    torch->port = (uint16_t)port;

    FAB_TRY(check_length("MASTER_ADDR"));
    struct value host = value_of("MASTER_ADDR");
    int length = (int)strlen(host.text);
    int brackets = host.text[0] == '[' && host.text[length - 1] == ']';
    snprintf(torch->host, sizeof torch->host, "%.*s", length - 2 * brackets, host.text + brackets);

    /* Only torchrun is believed: scripts set LOCAL_WORLD_SIZE carelessly. */
    torch->one_host = is_set("TORCHELASTIC_RUN_ID") && number_of("LOCAL_WORLD_SIZE") == torch->size;
    fab_text_to_bool(value_of("TORCHELASTIC_USE_AGENT_STORE").text, &torch->agent_store);
    return FAB_OK;
}

/* The variable that shows this to be one task of several in a Slurm step, or NULL. The shells of
 * sbatch, salloc and srun --pty also have SLURM_NTASKS, but run what they are given once. */
static const char *slurm_sign(void)
{
    if (number_of("SLURM_PROCID") > 0)
        return "SLURM_PROCID";
    int64_t step = number_of(is_set("SLURM_STEP_ID") ? "SLURM_STEP_ID" : "SLURM_STEPID");
    if (step >= SLURM_SPECIAL_STEPS || is_set("SLURM_PTY_PORT"))
        return NULL;
    const char *tasks =
        step < 0 || is_set("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS";
    return number_of(tasks) > 1 ? tasks : NULL;
}

static fab_status fail_not_alone(const char *variable, const char *fix)
{
    return fab_fail(FAB_ERR_BOOTSTRAP,
                    "%s=%s says that this is one of several tasks, but nothing says how to reach "
                    "the others: %s (to run alone, set RANK=0 and WORLD_SIZE=1)",
                    variable, value_of(variable).text, fix);
}

fab_status fab_environment_expect_alone(void)
{
    static const char torch_fix[] = "set all of RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT";
    static const char pmix_fix[] = "pass all of the launcher's PMIX_* variables to the program";
    static const char other_fix[] = "this launcher offers no PMIx, so use fabrun, or set RANK, "
                                    "WORLD_SIZE, MASTER_ADDR and MASTER_PORT";
    static const struct {
        const char *name;
        int64_t alone; /* its value in a job of one */
        const char *fix;
    } signs[] = {
        {"WORLD_SIZE", 1, torch_fix},
        {"RANK", 0, torch_fix},
        {"OMPI_COMM_WORLD_SIZE", 1, pmix_fix},
        {"OMPI_COMM_WORLD_RANK", 0, pmix_fix},
        {"PMIX_RANK", 0, pmix_fix},
        {"PMI_SIZE", 1, other_fix},
        {"PMI_RANK", 0, other_fix},
        {"PMI_ID", 0, other_fix},
        {"MPI_LOCALNRANKS", 1, other_fix},
        {"MV2_COMM_WORLD_SIZE", 1, other_fix},
    };

    const char *slurm = slurm_sign();
    if (slurm)
        return fail_not_alone(slurm, "start it with srun --mpi=pmix, or with fabrun");
    for (size_t i = 0; i < FAB_LENGTH(signs); i++)
        if (number_of(signs[i].name) > signs[i].alone)
            return fail_not_alone(signs[i].name, signs[i].fix);
    return FAB_OK;
}

/* Each call that a rank makes of its device fails in turn. The job must still get its results, by
 * another try or by TCP, and leave nothing behind. */
#include "tests/fake/job.h"
#include "tests/fake/sweep.h"

#include <dirent.h>
#include <errno.h>

struct plan {
    const char *call;
    int host, times;
    bool own_receives;
};

static void work_briefly(struct rank *rank)
{
    sum(rank, rank->plain, 4);
    gather_all(rank, rank->registered, BUFFER_BYTES / 4);
}

static bool fail_at(int step, const void *context)
{
    const struct plan *plan = context;
    struct job *job = job_create(2, ROCE, 1);
    struct fake_host *host = &job->fabric->hosts[plan->host];
    host->sabotage =
        (struct fake_sabotage){plan->call, step, plan->times, .error = step % 2 ? ENOMEM : EIO};
    host->devices->facts.max_srq = !plan->own_receives;
    host->devices->facts.max_srq_wr = 4; /* or filling it would be most of the steps */
    port_of(job, 0, 0)->device->ece = port_of(job, 1, 0)->device->ece = 1;
    job_run(job, HASTY "transport=verbs,tcp", work_briefly);
    bool struck = host->sabotage.struck;
    job_close(job);
    return struck;
}

static int open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    REQUIRE(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void sweep_calls(struct plan plan)
{
    int before = open_descriptors();
    REQUIRE(sweep(fail_at, &plan, 1) >= 50);
    REQUIRE(open_descriptors() == before);
}

SCENARIO(each_call_fails_once)
{
    sweep_calls((struct plan){.host = 0, .times = 1});
    sweep_calls((struct plan){.host = 1, .times = 1, .own_receives = true});
}

SCENARIO(all_calls_fail_from_each_on)
{
    sweep_calls((struct plan){.host = 1, .times = INT32_MAX});
}

static void fail_to_poll(struct rank *rank)
{
    warm_up(rank, 1, 2);
    if (rank->index == 1) {
        FAKE_LOCK(rank->job->fabric);
        rank->host->sabotage = (struct fake_sabotage){"ibv_poll_cq", .spared = 3, .times = 1};
    }
    exercise_on_verbs(rank);
}

SCENARIO(a_poll_fails)
{
    struct job *job = job_create(2, ROCE, 1);
    job_run(job, HASTY, fail_to_poll);
    REQUIRE(job->fabric->hosts[1].sabotage.struck);
    job_close(job);
}

SCENARIO(a_route_that_times_out_is_tried_again)
{
    struct job *job = job_create(2, ROCE, 1);
    EACH_HOST (host, job)
        host->sabotage =
            (struct fake_sabotage){"ibv_modify_qp to RTR", .times = 2, .error = ETIMEDOUT};
    job_run(job, "log=debug", exercise_on_verbs);
    REQUIRE(job->fabric->hosts[0].sabotage.times == 0 && !was_logged("timed out"));
    job_close(job);
}

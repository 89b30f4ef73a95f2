/* What passes between fabrun and its daemons: the channel and all that comes up it to the front,
 * and the orders that go down. No program is started: the input is all that the other end says. */
#include "tests/fuzz/fuzz.h"

#include "config.h"
#include "launcher/channel.h"
#include "launcher/descendants.h"
#include "launcher/front.h"
#include "launcher/orders.h"
#include "launcher/process.h"

#include <fcntl.h>
#include <unistd.h>

enum form { UPWARDS, DOWNWARDS, FORMS };

static char *words[] = {"word", NULL}, *hosts[] = {"h1", "h2", NULL};
static int32_t host_ranks[] = {2, 1};

static struct fab_job job = {
    .settings = {.fanout = 2},
    .command = {words, 1},
    .rsh = {words, 1},
    .environment = {words, 1},
    .directory = "directory",
    .fabrun = "fabrun",
    .hosts = {hosts, 2},
    .logins = {hosts, 2},
    .host_ranks = host_ranks,
};

/* A pipe takes this much with no reader. */
static char input[FAB_CHUNK];

static size_t take_rest(void)
{
    size_t bytes = 0;
    while (fuzz_has_more() && bytes < sizeof input)
        input[bytes++] = (char)fuzz_byte();
    return bytes;
}

WRAPPER(fab_process_start);
WRAPPER(fab_descendants_await);
WRAPPER(fab_loop_catch);
WRAPPER(write);

fab_status __wrap_fab_process_start(const struct fab_process *process, pid_t *pid)
{
    size_t bytes = take_rest();
    fuzz_require(write(process->streams[STDOUT_FILENO], input, bytes) == (ssize_t)bytes);
    *pid = 0;
    return FAB_OK;
}

bool __wrap_fab_descendants_await(pid_t which, int64_t patience)
{
    (void)which, (void)patience;
    return true;
}

void __wrap_fab_loop_catch(const sigset_t *signals, void (*caught)(int number))
{
    (void)signals, (void)caught;
}

ssize_t __wrap_write(int fd, const void *data, size_t bytes)
{
    if (!fuzz_running || fd > STDERR_FILENO)
        return __real_write(fd, data, bytes);
    fuzz_note("%.*s", (int)bytes, (const char *)data);
    return (ssize_t)bytes;
}

static void listen_to_daemon(void)
{
    if (job.size == 0) {
        fuzz_require(dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) == STDIN_FILENO);
        fab_job_number_ranks(&job);
        fab_front_open(true, 0);
    }
    struct fab_verdict verdict;
    fab_verdict_open(&verdict, &job);
    fab_front_run(&job, &verdict);
    fuzz_note("status %d", verdict.first.status);
    fab_verdict_close(&verdict);
}

static void check_job(const struct fab_orders *orders, const char *packed, size_t bytes)
{
    const struct fab_job *got = &orders->job;
    struct evbuffer *again = fab_buffer_new();
    fab_job_pack(got, again);
    size_t length = evbuffer_get_length(again);
    fuzz_require(length <= bytes && memcmp(fab_buffer_front(again, length), packed, length) == 0);
    evbuffer_free(again);
    for (int remote = orders->first; remote < orders->end; remote++)
        fuzz_require((size_t)fab_job_remote_host(got, remote) < got->hosts.count);
    fuzz_note("%d ranks, the last on %s, in %s", got->size,
              got->hosts.items[got->host_of_rank[got->size - 1]], fab_job_search_path(got));
    fuzz_note("this is %s",
              orders->host == FAB_NO_HOST ? "no host" : got->hosts.items[orders->host]);
}

/* Uses each order's numbers as indexes, as the daemon does. */
static void obey(const struct fab_orders *orders, const struct fab_message *message,
                 const char *payload)
{
    const struct fab_job *got = &orders->job;
    if (message->type == FAB_MESSAGE_JOB) {
        check_job(orders, payload, message->bytes);
    } else if (message->type == FAB_MESSAGE_DEATH) {
        fuzz_note("a death on %s", got->hosts.items[got->host_of_rank[message->subject]]);
    } else if (message->type == FAB_MESSAGE_GO && orders->host != FAB_NO_HOST) {
        char *shares = fab_allocate(orders->crowd.size, 1);
        memset(shares + orders->crowd.first, 1, got->host_ranks[orders->host]);
        fuzz_note("from share %zu on", (size_t)((char *)rawmemchr(shares, 1) - shares));
        free(shares);
    }
}

static void listen_to_parent(void)
{
    struct fab_orders orders = {0};
    while (fuzz_has_more()) {
        struct fab_message message;
        fuzz_take(&message, sizeof message);
        message.bytes %= sizeof input;
        char *payload = fab_allocate(message.bytes, 1);
        fuzz_take(payload, message.bytes);
        if (fab_orders_take(&orders, &message, payload))
            obey(&orders, &message, payload);
        else
            fuzz_note("refused");
        free(payload);
    }
    struct fab_job *got = &orders.job;
    struct fab_strings *lists[] = {&got->command, &got->rsh, &got->environment, &got->hosts,
                                   &got->logins};
    for (size_t i = 0; i < FAB_LENGTH(lists); i++)
        fab_strings_clear(lists[i]);
    void *blocks[] = {got->directory, got->fabrun, got->host_ranks, got->host_of_rank};
    for (size_t i = 0; i < FAB_LENGTH(blocks); i++)
        free(blocks[i]);
}

void fuzz_target(void)
{
    if (fuzz_byte() % FORMS == DOWNWARDS)
        listen_to_parent();
    else
        listen_to_daemon();
}

/* ---- Samples ---- */

static void put_greeting(void)
{
    fuzz_put_byte(UPWARDS);
    fuzz_print("Welcome!\nfabrun link, version " PACKAGE_VERSION "\n");
}

static void put(enum fab_message_type type, int subject, int detail, const void *payload,
                size_t bytes)
{
    fuzz_put(&(struct fab_message){type, subject, detail, (uint32_t)bytes},
             sizeof(struct fab_message));
    fuzz_put(payload, payload ? bytes : 0);
}

static void put_failure(enum fab_message_type type, enum fab_failure_kind kind, int host)
{
    struct {
        struct fab_failure failure;
        char sentence[4];
    } payload = {{.status = 3, .blame = FAB_BLAME_USUAL, .kind = kind, .host = host}, "why"};
    put(type, 0, 0, &payload, sizeof payload);
}

static void put_job(int subject)
{
    struct evbuffer *packed = fab_buffer_new();
    fab_job_pack(&job, packed);
    size_t bytes = evbuffer_get_length(packed);
    put(FAB_MESSAGE_JOB, subject, 1, fab_buffer_front(packed, bytes), bytes);
    evbuffer_free(packed);
}

static void put_go(int first_share)
{
    struct {
        struct fab_meeting_point meeting;
        struct fab_crowd crowds[2];
    } payload = {{"h1", 1}, {{0, 3}, {first_share, 3}}};
    put(FAB_MESSAGE_GO, 0, 0, &payload, sizeof payload);
}

static void start_orders(void)
{
    fuzz_put_byte(DOWNWARDS);
    put_job(0);
}

static void order_samples(void)
{
    start_orders();
    put_go(2);
    put(FAB_MESSAGE_INPUT, 0, 0, "text", 4);
    put(FAB_MESSAGE_SIGNAL, SIGUSR1, 0, NULL, 0);
    put(FAB_MESSAGE_DEATH, 1, SIGKILL, NULL, 0);
    put(FAB_MESSAGE_STOP, SIGTERM, 0, NULL, 0);
    fuzz_sample("a job's orders", "this is h2\nfrom share 2 on\na death on h1\n");

    host_ranks[1] = FAB_HOST_RANKS_MAX + 1;
    start_orders();
    host_ranks[1] = 1;
    fuzz_sample("a job with too many ranks on a host", "refused");

    fuzz_put_byte(DOWNWARDS);
    put_job(INT32_MAX);
    fuzz_sample("a job for no host", "refused");

    start_orders();
    put_job(0);
    fuzz_sample("a second job", "this is h2\nrefused");

    fuzz_put_byte(DOWNWARDS);
    put_go(2);
    fuzz_sample("a start before the job", "refused");

    start_orders();
    put_go(3);
    fuzz_sample("a share past the processors", "this is h2\nrefused");

    start_orders();
    put(FAB_MESSAGE_DEATH, 3, SIGKILL, NULL, 0);
    fuzz_sample("the death of no rank", "this is h2\nrefused");
}

void fuzz_samples(void)
{
    put_greeting();
    for (int host = 0; host < 2; host++)
        put(FAB_MESSAGE_ARRIVED, host, 0, &(struct fab_arrival){0}, sizeof(struct fab_arrival));
    put(FAB_MESSAGE_WAITING, 0, 1, NULL, 0);
    put(FAB_MESSAGE_FENCE, 0, 0, "data", 4);
    put(FAB_MESSAGE_OUTPUT, 2, STDOUT_FILENO, "one\ntwo", 7);
    put(FAB_MESSAGE_LEFT, 2, 1, NULL, 0);
    put(FAB_MESSAGE_IDLE, true, 0, NULL, 0);
    put(FAB_MESSAGE_DONE, 0, 0, NULL, 0);
    fuzz_sample("a whole job", "[2] two\nstatus 0\n");

    put_greeting();
    put_failure(FAB_MESSAGE_LOST, FAB_FAILURE_HOST, 1);
    put_failure(FAB_MESSAGE_FAILED, FAB_FAILURE_EXIT, 0);
    fuzz_sample("failures", "status 3\n");

    put_greeting();
    put_failure(FAB_MESSAGE_LOST, FAB_FAILURE_HOST, 2);
    fuzz_sample("the loss of no host", "a daemon sent a damaged message");

    put_greeting();
    put(FAB_MESSAGE_FENCE, 0, 0, NULL, 1024 * FAB_MIB + 1);
    fuzz_sample("a message past its size", "something else wrote to the daemon's connection");

    order_samples();
}

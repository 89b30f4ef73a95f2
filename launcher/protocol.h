/* How a job's processes are arranged, and what they say to each other.
 *
 *     fabrun --- daemon --- rsh --- daemon --- rsh --- daemon ...
 *                  |                  |                  |
 *                ranks              ranks              ranks
 *
 * fabrun, the front, faces the user. It starts one daemon on its own host, with or without ranks,
 * and daemons start the rest as a tree. Each link is the standard input and output of the command
 * that started the daemon. So no daemon listens, no name has to resolve, and when a process dies,
 * everything below it reads an end of file and cleans up.
 *
 * Both ends of a link are the same program, so numbers travel in the host's byte order. */
#ifndef FAB_LAUNCHER_PROTOCOL_H
#define FAB_LAUNCHER_PROTOCOL_H

#include <stdint.h>

#define FAB_DAEMON_FLAG "--internal-daemon"

/* The comments give `subject`, `detail` and the payload. */
enum fab_message_type {
    FAB_MESSAGE_PING,  /* either way: the sender is alive */
    FAB_MESSAGE_FENCE, /* -, -, data. Up: all of a subtree's. Down: the whole job's. */
    FAB_MESSAGE_DEATH, /* either way: rank, its wait status. Only where the job goes on. */

    /* Down the tree. */
    FAB_MESSAGE_JOB,      /* first and end of the subtree's remote hosts, the packed job */
    FAB_MESSAGE_GO,       /* -, -, a fab_meeting_point and each host's fab_crowd */
    FAB_MESSAGE_INPUT,    /* -, -, bytes for rank 0; none at the end of file */
    FAB_MESSAGE_SIGNAL,   /* signal */
    FAB_MESSAGE_STOP,     /* signal, which SIGKILL follows */
    FAB_MESSAGE_INQUIRY,  /* each host is to say who is absent */
    FAB_MESSAGE_ABSENTEE, /* -, -, the answer to FAB_MESSAGE_WHO as text */

    /* Up the tree. */
    FAB_MESSAGE_ARRIVED,     /* host, -, a fab_arrival */
    FAB_MESSAGE_OUTPUT,      /* rank or FAB_NO_RANK, descriptor, bytes */
    FAB_MESSAGE_INPUT_TAKEN, /* rank 0 is ready for more */
    FAB_MESSAGE_WAITING,     /* host, the number of the fence that its ranks have entered */
    FAB_MESSAGE_WHO,         /* a rank asks who holds up the fence: whether it has given up */
    FAB_MESSAGE_ABSENT,      /* a rank of the host, its enum fab_absence */
    FAB_MESSAGE_LEFT,        /* a host's first rank to exit with 0, the fences finished by then */
    FAB_MESSAGE_FAILED,      /* -, -, a fab_failure and a sentence */
    FAB_MESSAGE_LOST,        /* the same, but the job goes on */
    FAB_MESSAGE_IDLE,        /* whether the subtree has no rank left but stopped ones */
    FAB_MESSAGE_DONE,        /* the subtree has no process or file left; always the last */
};

enum { FAB_NO_RANK = -1 };

/* The subject of the first daemon's FAB_MESSAGE_JOB: all remote hosts lie below it. */
enum { FAB_FIRST_DAEMON = -1 };

struct fab_message {
    uint32_t type;
    int32_t subject, detail;
    uint32_t bytes; /* of the payload that follows */
};

/* Why a rank is not in a fence. The later is the likelier to be what holds that up. */
enum fab_absence {
    FAB_ABSENCE_NONE,    /* all of its host's are */
    FAB_ABSENCE_UNKNOWN, /* it stands for its host, of which some rank is not */
    FAB_ABSENCE_UNSEEN,  /* it has never spoken to the PMIx server */
    FAB_ABSENCE_SILENT,  /* its daemon does not answer */
    FAB_ABSENCE_STOPPED,
    FAB_ABSENCES
};

/* How likely a failure is to be a cause rather than an echo of another one. */
enum fab_blame { FAB_BLAME_LOW, FAB_BLAME_USUAL, FAB_BLAME_HIGH, FAB_BLAME_CERTAIN };

enum fab_failure_kind {
    FAB_FAILURE_OTHER,
    FAB_FAILURE_PROGRAM, /* it cannot be run */
    FAB_FAILURE_EXIT,    /* of a rank, with a status other than 0 */
    FAB_FAILURE_SIGNAL,  /* killed a rank */
    FAB_FAILURE_HOST,    /* its daemon is out of reach */
};

struct fab_failure {
    int32_t status; /* for fabrun to exit with */
    int32_t blame;  /* enum fab_blame */
    int32_t kind;   /* enum fab_failure_kind */
    int32_t host;   /* at fault, or FAB_NO_HOST */
};

/* MASTER_ADDR and MASTER_PORT. */
struct fab_meeting_point {
    char address[256];
    int32_t port;
};

struct fab_arrival {
    uint64_t processors;              /* equal on hosts that are the same cores of one machine */
    struct fab_meeting_point meeting; /* from rank 0's host */
};

/* The ranks that share a host's processors, and where its own begin among them. */
struct fab_crowd {
    int32_t first, size;
};

#endif

/* A daemon's notice tells `fabinfo job` how to reach the job's other hosts. It is a memfd that
 * holds strings, each ending in a null: the version, the run's id, the number of the remote shell's
 * words, those words, and the hosts' logins. */
#ifndef FAB_LAUNCHER_NOTICE_H
#define FAB_LAUNCHER_NOTICE_H

#define FAB_NOTICE_NAME    "fabrun-notice"
#define FAB_NOTICE_VERSION "1"

struct fab_job;

/* It lasts as long as the process. The job runs as well without it. */
void fab_notice_post(const struct fab_job *job);

#endif

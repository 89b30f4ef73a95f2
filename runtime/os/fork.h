/* Keeps sockets from the children of fork(). Peers learn of a rank's death from the end of its
 * connections, which a child such as a data loader would otherwise hold open. */
#ifndef FAB_RUNTIME_OS_FORK_H
#define FAB_RUNTIME_OS_FORK_H

/* Between the two, make one socket. No fork() comes in between. The second returns `fd`, which may
 * be -1, and keeps errno. The socket is closed like any other. */
void fab_fork_hold(void);
int fab_fork_release(int fd);

#endif

/* The daemon: one for each host, started with FAB_DAEMON_FLAG. See protocol.h. */
#ifndef FAB_LAUNCHER_DAEMON_H
#define FAB_LAUNCHER_DAEMON_H

_Noreturn void fab_daemon_run(void);

#endif

/* The library's own threads. */
#ifndef FAB_RUNTIME_OS_THREAD_H
#define FAB_RUNTIME_OS_THREAD_H

#include "fabcoll.h"

#include <pthread.h>

/* The thread takes no signals: those belong to the application. */
fab_status fab_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data);

#endif

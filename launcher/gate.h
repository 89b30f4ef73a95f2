/* Guards the PMIx server's port.
 *
 * libpmix listens on loopback TCP, where any user of the host can connect. It reads each greeting
 * with a blocking call on its only working thread, and trusts the lengths in it, so a stranger's
 * silence would stall the job and its bytes could crash the daemon.
 *
 * libpmix has no hook for this, so fabrun defines listen() and accept(), which the dynamic linker
 * gives to libpmix in place of the C library's. The gate keeps the real socket, and libpmix gets a
 * pipe that delivers only the connections whose greeting has arrived and holds the job's secret.
 * fabrun defines send() too, for a rank that dies between its greeting and the answer. */
#ifndef FAB_LAUNCHER_GATE_H
#define FAB_LAUNCHER_GATE_H

#include "fabcoll.h"

/* The most descriptors that the gate holds, whatever strangers do. */
enum { FAB_GATE_WAITING_MAX = 16, FAB_GATE_DESCRIPTORS = FAB_GATE_WAITING_MAX + 4 };

/* These two go before and after PMIx_server_init(). `secret` must outlive the gate. */
fab_status fab_gate_prepare(const char *secret);
fab_status fab_gate_open(void);

#endif

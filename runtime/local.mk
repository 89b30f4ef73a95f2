noinst_LTLIBRARIES += runtime/libruntime.la
runtime_libruntime_la_SOURCES = \
	runtime/api/buffers.c runtime/api/buffers.h \
	runtime/api/collectives.c runtime/api/collectives.h \
	runtime/api/comms.c \
	runtime/api/configuration.c runtime/api/configuration.h \
	runtime/api/memory.c runtime/api/memory.h \
	runtime/api/messages.c \
	runtime/api/reduce_local.c \
	runtime/api/recovery.c \
	runtime/api/request.c \
	runtime/api/submit.c runtime/api/submit.h \
	runtime/api/tracing.c runtime/api/tracing.h \
	runtime/api/uneven.c \
	runtime/api/world.c \
	runtime/engine/action.c runtime/engine/action.h \
	runtime/engine/aggregate.c \
	runtime/engine/arrival.c runtime/engine/arrival.h \
	runtime/engine/board.c runtime/engine/board.h \
	runtime/engine/call.c runtime/engine/call.h \
	runtime/engine/comm.c runtime/engine/comm.h \
	runtime/engine/engine.h \
	runtime/engine/exchange.c \
	runtime/engine/health/counts.c runtime/engine/health/counts.h \
	runtime/engine/health/farewell.c runtime/engine/health/farewell.h \
	runtime/engine/health/health.c runtime/engine/health/health.h \
	runtime/engine/health/inquest.c runtime/engine/health/inquest.h \
	runtime/engine/health/keeper.c runtime/engine/health/keeper.h \
	runtime/engine/health/loss.c runtime/engine/health/loss.h \
	runtime/engine/health/mismatch.c runtime/engine/health/mismatch.h \
	runtime/engine/health/notice.c runtime/engine/health/notice.h \
	runtime/engine/health/ruling.c runtime/engine/health/ruling.h \
	runtime/engine/health/shrink.c runtime/engine/health/shrink.h \
	runtime/engine/health/state.h \
	runtime/engine/health/trail.c runtime/engine/health/trail.h \
	runtime/engine/health/verdict.c runtime/engine/health/verdict.h \
	runtime/engine/journal.c runtime/engine/journal.h \
	runtime/engine/lane.c runtime/engine/lane.h \
	runtime/engine/loan.c runtime/engine/loan.h \
	runtime/engine/meeting.h \
	runtime/engine/message.c runtime/engine/message.h \
	runtime/engine/piece.h \
	runtime/engine/progress.c runtime/engine/progress.h \
	runtime/engine/recorder.c runtime/engine/recorder.h \
	runtime/engine/request.h \
	runtime/engine/routine.c runtime/engine/routine.h \
	runtime/engine/schedule.c runtime/engine/schedule.h \
	runtime/engine/scratch.c runtime/engine/scratch.h \
	runtime/engine/signature.c runtime/engine/signature.h \
	runtime/engine/watchdog.c runtime/engine/watchdog.h \
	runtime/link/bond.c runtime/link/bond.h runtime/link/bond_receive.c runtime/link/bond_send.c \
	runtime/link/link.h \
	runtime/link/path.h \
	runtime/link/region.c runtime/link/region.h \
	runtime/link/self.c runtime/link/self.h \
	runtime/link/shm.c runtime/link/shm.h \
	runtime/link/stock.c runtime/link/stock.h \
	runtime/link/tcp.c runtime/link/tcp.h \
	runtime/link/wire.h \
	runtime/net/answer.c \
	runtime/net/card.c \
	runtime/net/deafness.h \
	runtime/net/dial.c runtime/net/dial_route.c \
	runtime/net/flow.c runtime/net/flow.h \
	runtime/net/handshake.c runtime/net/handshake.h \
	runtime/net/net.c runtime/net/net.h \
	runtime/net/outsider.c runtime/net/outsider.h \
	runtime/net/peer.c runtime/net/peer.h \
	runtime/net/rails.c runtime/net/rails.h \
	runtime/net/roster.c runtime/net/roster.h \
	runtime/net/routes.c runtime/net/routes.h \
	runtime/net/segment.c runtime/net/segment.h \
	runtime/net/setbacks.c runtime/net/setbacks.h \
	runtime/net/soundness.c runtime/net/soundness.h \
	runtime/net/upkeep.c runtime/net/upkeep.h \
	runtime/offload/directory.c \
	runtime/offload/group.c \
	runtime/offload/offload.c runtime/offload/offload.h \
	runtime/offload/protocol.h \
	runtime/offload/rescue.c \
	runtime/offload/stream.c runtime/offload/stream.h \
	runtime/offload/tether.c runtime/offload/tether.h \
	runtime/os/address.c runtime/os/address.h \
	runtime/os/bell.c runtime/os/bell.h \
	runtime/os/commons.c runtime/os/commons.h \
	runtime/os/cpu.h \
	runtime/os/descriptor.h \
	runtime/os/fork.c runtime/os/fork.h \
	runtime/os/interfaces.c runtime/os/interfaces.h \
	runtime/os/lock.h \
	runtime/os/netlink.c runtime/os/netlink.h \
	runtime/os/perch.c runtime/os/perch.h \
	runtime/os/process.c runtime/os/process.h \
	runtime/os/service.c runtime/os/service.h \
	runtime/os/shared.c runtime/os/shared.h \
	runtime/os/socket.c runtime/os/socket.h \
	runtime/os/thread.c runtime/os/thread.h \
	runtime/trace/summary.c runtime/trace/timeline.c runtime/trace/trace.c runtime/trace/trace.h
runtime_libruntime_la_LIBADD = runtime/boot/libboot.la runtime/link/verbs/libverbs.la \
	coll/libcoll.la coll/reduce/libreduce.la \
	topo/libtopo.la base/libbase.la

lib_LTLIBRARIES += runtime/libfabcoll.la
runtime_libfabcoll_la_SOURCES =
runtime_libfabcoll_la_LIBADD = runtime/libruntime.la
runtime_libfabcoll_la_LDFLAGS = -version-info 2:4:2 -Wl,--version-script=$(srcdir)/runtime/fabcoll.map
EXTRA_runtime_libfabcoll_la_DEPENDENCIES = runtime/fabcoll.map
EXTRA_DIST += runtime/fabcoll.map

bin_PROGRAMS += tools/fabbench
dist_man_MANS += tools/fabbench.1
tools_fabbench_SOURCES = \
	tools/bench/cases.c tools/bench/cases.h \
	tools/bench/check.c tools/bench/check.h \
	tools/bench/collective.c tools/bench/collective.h \
	tools/bench/job.c tools/bench/job.h \
	tools/bench/main.c \
	tools/bench/options.c tools/bench/options.h \
	tools/bench/report.c tools/bench/report.h \
	tools/bench/timing.c tools/bench/timing.h \
	tools/bench/trial.c tools/bench/trial.h \
	tools/bench/tune.c tools/bench/tune.h \
	tools/bench/tuning_file.c tools/bench/tuning_file.h \
	tools/bench/values.c tools/bench/values.h
# The library goes first, so that fab_last_error() is its own and not the copy in base.
tools_fabbench_LDADD = runtime/libfabcoll.la base/libbase.la -lm

noinst_LTLIBRARIES += coll/libcoll.la
coll_libcoll_la_SOURCES = \
	coll/algorithms/algorithms.h \
	coll/algorithms/binomial.c \
	coll/algorithms/bruck.c \
	coll/algorithms/direct.c \
	coll/algorithms/doubling.c \
	coll/algorithms/halving.c \
	coll/algorithms/hierarchical.c \
	coll/algorithms/hypercube.h \
	coll/algorithms/innetwork.c \
	coll/algorithms/pairwise.c \
	coll/algorithms/ring.c \
	coll/algorithms/tree.c \
	coll/build.c coll/build.h \
	coll/choose.c coll/choose.h \
	coll/cost.c coll/cost.h \
	coll/method.h \
	coll/plan.h \
	coll/problem.h \
	coll/slicing.c coll/slicing.h \
	coll/task.c coll/task.h \
	coll/tuning.c coll/tuning.h

# Only the tests link the checker.
noinst_LTLIBRARIES += coll/libcheck.la
coll_libcheck_la_SOURCES = \
	coll/check/check.c coll/check/check.h \
	coll/check/symbol.h \
	coll/check/world.c coll/check/world.h

# Only fabtopo links the predictor.
noinst_LTLIBRARIES += coll/libpredict.la
coll_libpredict_la_SOURCES = \
	coll/predict/figures.c coll/predict/figures.h \
	coll/predict/predict.c coll/predict/predict.h \
	coll/predict/routes.c coll/predict/routes.h \
	coll/predict/slice.c \
	coll/predict/traffic.c coll/predict/traffic.h

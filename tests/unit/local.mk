if HAVE_CMOCKA
unit_tests = tests/unit/addressing tests/unit/base tests/unit/choice tests/unit/plans
unit_tests += tests/unit/aggregation tests/unit/bond tests/unit/flow tests/unit/perch
unit_tests += tests/unit/commons tests/unit/slicing tests/unit/stock
check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)

tests_unit_addressing_LDADD = runtime/libruntime.la $(CMOCKA_LIBS)
tests_unit_base_LDADD = base/libbase.la $(CMOCKA_LIBS)
tests_unit_choice_LDADD = coll/libcoll.la topo/libtopo.la base/libbase.la $(CMOCKA_LIBS)
tests_unit_aggregation_LDADD = $(tests_unit_choice_LDADD)
tests_unit_plans_LDADD = coll/libcheck.la $(tests_unit_choice_LDADD)
tests_unit_bond_LDADD = $(tests_unit_addressing_LDADD)
tests_unit_commons_LDADD = $(tests_unit_addressing_LDADD)
tests_unit_flow_LDADD = $(tests_unit_addressing_LDADD)
tests_unit_flow_LDFLAGS = -Wl,--wrap=fab_stock_take
tests_unit_perch_LDADD = $(tests_unit_addressing_LDADD)
tests_unit_perch_LDFLAGS = -Wl,--wrap=sched_getaffinity,--wrap=sched_getcpu,--wrap=sched_setaffinity
tests_unit_slicing_LDADD = $(tests_unit_choice_LDADD)
tests_unit_stock_LDADD = $(tests_unit_addressing_LDADD)
endif
EXTRA_DIST += tests/unit/unit.h

topo_scripts = \
	tests/topo/usage.sh
TESTS += $(topo_scripts)
EXTRA_DIST += $(topo_scripts) tests/topo/common.sh

TESTS += tests/labs/labs.sh
EXTRA_DIST += \
	tests/labs/common.sh \
	tests/labs/guest \
	tests/labs/lab.sh \
	tests/labs/labs.sh \
	tests/labs/netlab \
	tests/labs/rocelab \
	tests/labs/rocelab-image

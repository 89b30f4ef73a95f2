release_tests = \
	tests/release/distribution.sh \
	tests/release/abi.sh \
	tests/release/examples.sh \
	tests/release/includes.sh \
	tests/release/manual.sh
TESTS += $(release_tests)
EXTRA_DIST += $(release_tests) \
	tests/release/describe-abi \
	tests/release/installed.sh \
	tests/release/layers \
	tests/release/pages.sh \
	tests/release/released.abi \
	tests/release/released.constants \
	tests/release/snippet.c.in \
	tests/release/write-settings

installcheck-local:
	BUILD='$(abs_top_builddir)' BINDIR='$(bindir)' LIBDIR='$(libdir)' INCLUDEDIR='$(includedir)' \
	    MANDIR='$(mandir)' $(srcdir)/tests/release/installed.sh

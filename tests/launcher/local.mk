check_PROGRAMS += tests/launcher/client
tests_launcher_client_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS)
tests_launcher_client_LDADD = $(PMIX_LIBS)

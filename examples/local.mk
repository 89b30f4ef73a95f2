noinst_PROGRAMS += examples/hello examples/train
examples_hello_SOURCES = examples/hello.c
examples_hello_LDADD = runtime/libfabcoll.la
examples_train_SOURCES = examples/train.cpp
examples_train_LDADD = runtime/libfabcoll.la

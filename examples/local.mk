noinst_PROGRAMS += examples/hello examples/train
examples_hello_SOURCES = examples/hello.c
examples_hello_LDADD = runtime/libfabcoll.la
examples_train_SOURCES = examples/train.cpp
examples_train_LDADD = runtime/libfabcoll.la

noinst_PROGRAMS += examples/mpi_hello
examples_mpi_hello_CPPFLAGS = $(MPI_CPPFLAGS)
examples_mpi_hello_LDADD = bindings/mpi/libmpi_abi.la

noinst_PROGRAMS += examples/checkpoint
examples_checkpoint_SOURCES = examples/checkpoint.cpp
examples_checkpoint_LDADD = runtime/libfabcoll.la

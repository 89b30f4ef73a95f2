/* A trial is one collective at one size, with its buffers, ready to be called again and again. */
#ifndef FAB_TOOLS_BENCH_TRIAL_H
#define FAB_TOOLS_BENCH_TRIAL_H

#include "tools/bench/collective.h"

enum bench_mode { BENCH_BLOCKING, BENCH_NONBLOCKING, BENCH_PERSISTENT };

/* Spare bytes after each buffer, where a check looks for stray writes. */
enum { BENCH_GUARD_BYTES = 64 };

struct bench_case {
    const struct bench_collective *collective;
    size_t count; /* in the uneven forms, of the average block */
    fab_dtype dtype;
    fab_op op;
    int root;
    enum bench_mode mode;
    bool in_place;
    bool reproducible;
    const char *algorithm;
};

struct bench_buffer {
    unsigned char *start;
    size_t bytes;
    int blocks;
    bool borrowed; /* it lies inside the other buffer */
};

/* It points into itself, so it must stay where it was opened. */
struct bench_trial {
    struct bench_case what;
    struct bench_arguments arguments;
    struct bench_buffer send, recv;
    fab_opts opts, listen_opts;
    fab_request *request, *listen_request;
};

/* The most memory that a rank needs for the case's buffers. */
double bench_case_memory(const struct bench_case *what);

void bench_trial_open(struct bench_trial *trial, const struct bench_case *what);
void bench_trial_close(struct bench_trial *trial);

/* The elements in one block of `buffer`, which is the trial's send or recv. */
size_t bench_trial_block_count(const struct bench_trial *trial, const struct bench_buffer *buffer,
                               int block);

/* Zeros stay zeros under every operation, so repeated calls never meet slow, subnormal values. */
void bench_trial_zero(const struct bench_trial *trial);

void bench_trial_start(struct bench_trial *trial);
void bench_trial_finish(struct bench_trial *trial);
void bench_trial_repeat(struct bench_trial *trial, size_t calls);

#endif

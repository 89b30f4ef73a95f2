"""Jobs that go wrong, or end oddly. Each forks its own ranks, so torch is imported only once."""

import contextlib
import gc
import os
import signal
import sys
import tempfile
import threading
import time
from datetime import timedelta

import torch
import torch.distributed as dist
from cases import PATIENCE, chosen, raises, store, until

BRIEF = timedelta(seconds=1)
LONG = timedelta(seconds=10 * PATIENCE)  # so that no case passes by a time-out of its own


def ranks(*statuses):
    """Gives a case one rank for each exit status that it expects."""

    def mark(case):
        case.statuses = list(statuses)
        return case

    return mark


def join(timeout=LONG):
    file = dist.FileStore(os.environ["STORE"], -1)
    rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    dist.init_process_group("fabcoll", store=file, rank=rank, world_size=size, timeout=timeout)


def fails(pattern):
    return raises(f"fabcoll: .*{pattern}", dist.DistBackendError)


def stay(name):
    """Until all ranks are here, so that none blames another's exit."""
    store().set(f"{name} {dist.get_rank()}", "")
    store().wait([f"{name} {rank}" for rank in range(dist.get_world_size())])


@ranks(0, 0, -signal.SIGKILL)
def test_a_dead_rank_is_named_in_every_way_of_waiting(rank):
    join()
    groups = [dist.new_group() for _ in range(3)]
    subgroup = dist.new_group([1, 2])
    dist.barrier()
    stay("ready")
    if rank == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    tensor = torch.ones(4)
    with fails("rank 2"):
        dist.all_reduce(tensor)
    with fails("rank 2"):
        dist.all_reduce(tensor, group=groups[0], async_op=True).wait()
    with fails("rank 2"):
        dist.all_reduce(tensor, group=groups[1], async_op=True).get_future().wait()
    with fails("rank 2"):
        dist.recv(tensor, 2, groups[2])
    if rank == 1:
        with fails("rank 1.*in the group of global ranks 1, 2"):
            dist.barrier(subgroup)
    store().set(f"done {rank}", "")
    store().wait(["done 0", "done 1"])
    dist.destroy_process_group()


@ranks(0, 0)
def test_mismatches_are_named(rank):
    def gather_list(group):
        dist.all_gather([torch.ones(2 + rank) for _ in range(2)], torch.ones(2 + rank), group)

    join()
    dtype = [torch.float16, torch.bfloat16][rank]
    op = [dist.ReduceOp.SUM, dist.ReduceOp.MAX][rank]
    mismatches = {
        r"(?=.*\b10\b).*\b12\b": lambda g: dist.all_reduce(torch.ones(10 + 2 * rank), group=g),
        r"(?=.*\bf16).*bf16": lambda g: dist.all_reduce(torch.ones(1, dtype=dtype), group=g),
        "(?=.*sum).*max": lambda g: dist.all_reduce(torch.ones(1), op, g, async_op=True).wait(),
        "barrier": lambda g: dist.barrier(g) if rank else dist.all_reduce(torch.ones(1), group=g),
        "allgather": gather_list,
    }
    for pattern, call in mismatches.items():
        with fails(f"(?=.*rank 1).*{pattern}"):
            call(dist.new_group())
    for count in (2, 4):
        if rank == 0:
            dist.send(torch.ones(count), 1)
            continue
        with fails(f"rank 0 sent {4 * count} bytes .* 12"):
            dist.recv(torch.ones(3), 0)
    stay("end")


@ranks(0, 0)
def test_time_outs_are_honoured(rank):
    join()
    later, single = dist.new_group(), dist.new_group()
    later._get_backend(torch.device("cpu")).set_timeout(BRIEF)
    options = dist.BarrierOptions()
    options.timeout = BRIEF
    if rank == 0:
        works = [dist.irecv(torch.ones(1), 1, later), single.barrier(options)]
        for work in works:
            with fails("rank 1"):
                work.wait()
    stay("end")


@ranks(0, 0)
def test_the_groups_time_out_is_honoured(rank):
    join()
    stay("ready")
    group = dist.new_group(timeout=3 * BRIEF)
    if rank == 0:
        begun = time.monotonic()
        with fails("rank 1"):
            dist.all_reduce(torch.ones(1), group=group)
        assert time.monotonic() - begun >= 3
    stay("end")


@ranks(0, 0, 0)
def test_a_rank_that_never_joins_is_named(rank):
    join()
    if rank < 2:
        # Should rank 0 give up before rank 1 has come, then rank 1 rightly blames it.
        with raises(f"start-up timed out: rank {rank} waited 1 s for .*rank [02]", dist.DistError):
            dist.new_group(timeout=BRIEF)
    stay("end")


@ranks(0, 0)
def test_a_store_is_used_again_after_half_a_meeting(rank):
    if rank == 1:
        with raises("waited 1 s for rank 0", dist.DistError):
            join(BRIEF)
        dist.distributed_c10d._world.group_count = 0  # as in a new process
        dist.FileStore(os.environ["STORE"], -1).set("gave up", "")
    else:
        until(lambda: dist.FileStore(os.environ["STORE"], -1).check(["gave up"]))
    for _ in range(3):
        join()
        tensor = torch.ones(1)
        dist.all_reduce(tensor)
        assert tensor.item() == 2
        dist.destroy_process_group()
    assert not [name for name in thread_names() if name.startswith("fab-")]


def thread_names():
    for task in os.listdir("/proc/self/task"):
        with contextlib.suppress(OSError), open(f"/proc/self/task/{task}/comm") as file:
            yield file.read()


@ranks(0)
def test_a_bad_setting_is_named(rank):
    os.environ["FABCOLL_ALGO"] = "psychic"
    with fails("FABCOLL_ALGO.*psychic"):
        join()


@ranks(0, 1)
def test_an_uncaught_exception_ends_the_others_waits(rank):
    join()
    if rank == 1:
        sys.excepthook = lambda *_: None
        raise ZeroDivisionError
    with fails("rank 1"):
        dist.recv(torch.ones(1), 1)


@ranks(0, 3)
def test_an_early_exit_is_noticed_in_any_group(rank):
    join()
    groups = [dist.new_group() for _ in range(3)]
    if rank == 1:
        sys.exit(3)
    with fails("rank 1"):
        dist.all_reduce(torch.ones(1), group=groups[1])


@ranks(0, 0)
def test_aborting_ends_a_wait(rank):
    join()
    if rank == 0:
        threading.Timer(0.1, dist.group.WORLD.abort).start()
    with fails("(rank 0|destroyed)"):
        dist.recv(torch.ones(1), 1 - rank)


@ranks(0, 0)
def test_the_last_data_arrives_though_its_sender_is_ending(rank):
    join()
    tensor = torch.full((1000,), float(rank))
    never = dist.irecv(torch.ones(1), 1 - rank, tag=1)
    if rank == 0:
        dist.broadcast(tensor, 0, async_op=True).get_future().then(lambda _: None)
        dist.isend(torch.ones(1 << 20), 1)
        store().set("ending", "")
        return
    store().wait(["ending"])
    time.sleep(0.3)
    long = torch.zeros(1 << 20)
    dist.broadcast(tensor, 0)
    dist.recv(long, 0)
    assert tensor.max() == 0 and long.min() == 1
    dist.destroy_process_group()
    with fails("destroyed during recv"):
        never.wait()


@ranks(0, 0)
def test_a_time_out_of_zero_is_none(rank):
    time.sleep(0.2 * rank)
    join(timedelta(0))
    dist.barrier()


@ranks(0, 0)
def test_a_forked_child_leaves_the_group_alone(rank):
    join()
    dist.barrier(async_op=True).get_future().wait()
    child = os.fork()
    if child == 0:
        with raises("a child of fork"):
            dist.barrier()
        sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0
    dist.barrier()


def start_rank(case, rank, path):
    child = os.fork()
    if child == 0:
        os.environ.update(RANK=str(rank), WORLD_SIZE=str(len(case.statuses)), STORE=path)
        signal.alarm(2 * PATIENCE)
        case(rank)
        sys.exit(0)
    return child


gc.freeze()  # or each rank's exit goes through all of torch's objects
for case in chosen(sys.modules[__name__]):
    path = os.path.join(tempfile.mkdtemp(dir="."), "store")
    children = [start_rank(case, rank, path) for rank in range(len(case.statuses))]
    statuses = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
    assert statuses == case.statuses, f"the ranks of {case.__name__} ended with {statuses}"
    print("passed", case.__name__, flush=True)
print("all passed")

"""Calls that go on behind the application's back. The store orders the ranks' moves."""

import threading
import weakref
from datetime import timedelta

import torch
import torch.distributed as dist
from cases import raises, store, until

LONG = 4 << 20  # elements: far more than the links buffer


def hold_back_others(key):
    """Ranks but 0 stay here until rank 0 has set the key."""
    if dist.get_rank() > 0:
        store().wait([key])


def test_data_moves_while_no_rank_calls():
    rank, size = dist.get_rank(), dist.get_world_size()
    summed, received = torch.ones(LONG), torch.zeros(LONG)
    works = [
        dist.all_reduce(summed, async_op=True),
        dist.isend(torch.ones(LONG), (rank + 1) % size),
        dist.irecv(received, (rank - 1) % size),
    ]
    until(lambda: summed.min() == size and received.min() == 1)
    store().set(f"moved {rank}", "")
    store().wait([f"moved {other}" for other in range(size)])
    until(lambda: all(work.is_completed() for work in works))


def test_a_wait_can_give_up_and_be_repeated():
    hold_back_others("given up")
    tensor = torch.ones(1)
    work = dist.all_reduce(tensor, async_op=True)
    if dist.get_rank() == 0:
        assert not work.is_completed() and not work.get_future().done()
        with raises("timed out after 20 ms; the all_reduce goes on", dist.DistBackendError):
            work.wait(timedelta(milliseconds=20))
        store().set("given up", "")
    work.wait(timedelta(seconds=60))
    assert tensor.item() == dist.get_world_size()


def test_waiting_releases_the_gil():
    waits = {
        "blocking": lambda: dist.all_reduce(torch.ones(1)),
        "work": lambda: dist.all_reduce(torch.ones(1), async_op=True).wait(),
        "future": lambda: dist.barrier(async_op=True).get_future().wait(),
    }
    for name, wait in waits.items():
        hold_back_others(name)
        if dist.get_rank() == 0:
            threading.Timer(0.1, store().set, (name, "")).start()
        wait()


def test_callbacks_run_in_order_with_no_wait():
    hold_back_others("chained")
    seen = []
    for number in range(20):
        work = dist.all_reduce(torch.full((2, 2), number)[:, 0], async_op=True)
        work.get_future().then(lambda done: seen.append(done.value()[0][1].item()))
    store().set("chained", "")
    until(lambda: len(seen) == 20)
    expected = [number * dist.get_world_size() for number in range(20)]
    # On the others, a future may be complete before it has a callback.
    assert (seen if dist.get_rank() == 0 else sorted(seen)) == expected


def test_a_callback_may_wait_for_a_collective():
    """As PowerSGD's hook does."""

    def again(done):
        return dist.all_reduce(done.value()[0], async_op=True).get_future().wait()[0]

    hold_back_others("nested")
    future = dist.all_reduce(torch.ones(1), async_op=True).get_future().then(again)
    store().set("nested", "")
    assert future.wait().item() == dist.get_world_size() ** 2


def test_an_open_receive_holds_up_nothing():
    rank, size = dist.get_rank(), dist.get_world_size()
    left, right = (rank - 1) % size, (rank + 1) % size
    late, early = (dist.irecv(torch.zeros(1), left, tag=tag).get_future() for tag in (1, 2))
    dist.send(torch.tensor([2.0]), right, tag=2)
    assert early.wait()[0].item() == 2 and not late.done()
    dist.barrier(async_op=True).get_future().wait()
    dist.send(torch.tensor([1.0]), right, tag=1)
    assert late.wait()[0].item() == 1


def test_dropped_works_end_before_a_barrier_and_are_freed():
    tensor = torch.ones(LONG // 2, 2)[:, 0]
    dist.all_reduce(tensor, async_op=True)
    dist.barrier()
    assert tensor.min() == dist.get_world_size()
    dist.all_reduce(tensor, async_op=True)
    storage = weakref.ref(tensor.untyped_storage())
    assert storage() is not None
    del tensor
    until(lambda: storage() is None)


def test_threads_use_groups_at_once():
    def add_up(group, tensor):
        for _ in range(10):
            dist.all_reduce(tensor, group=group)

    tensors = [torch.ones(1000, dtype=torch.int64) for _ in range(3)]
    threads = [threading.Thread(target=add_up, args=(dist.new_group(), t)) for t in tensors]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert torch.cat(tensors).unique().item() == dist.get_world_size() ** 10


def test_the_profiler_sees_calls():
    with torch.autograd.profiler.profile(use_kineto=False) as profile:
        dist.all_reduce(torch.ones(1))
    assert "fabcoll:all_reduce" in [event.name for event in profile.function_events]

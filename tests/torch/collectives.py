"""Every call, on every type and layout, against what each rank can work out alone."""

import functools
import itertools

import torch
import torch.distributed as dist
from cases import expect_equal, raises
from torch.distributed import ReduceOp

FLOATS = [torch.float64, torch.float32, torch.bfloat16, torch.float16]
INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]
NARROW = [torch.float8_e4m3fn, torch.float8_e5m2]

# Newer releases have renamed these two.
all_gather_single = getattr(dist, "all_gather_single", None) or dist.all_gather_into_tensor
reduce_scatter_single = getattr(dist, "reduce_scatter_single", None) or dist.reduce_scatter_tensor


def plain(tensor):
    return tensor.clone()


def transposed(tensor):
    return tensor.t().contiguous().t()


def column(tensor):
    """As x[:, 0] is: its elements lie between others."""
    return torch.stack([tensor, tensor], dim=-1)[..., 0]


def misaligned(tensor):
    memory = bytearray(1 + max(tensor.nbytes, tensor.itemsize))
    flat = torch.frombuffer(memory, dtype=tensor.dtype, offset=1)[: tensor.numel()]
    return flat.view(tensor.shape).copy_(tensor)


class Trial:
    """One way to make a call. Ranks differ in their layouts, as they may."""

    def __init__(self, dtype, layout, async_op, width, group=None):
        self.dtype, self.width = dtype, width
        self.rank, self.ranks = dist.get_rank(group), range(dist.get_world_size(group))
        self.lay = plain if self.rank == 1 else layout
        self.options = {"group": group, "async_op": async_op}

    def values(self, sender, receiver=0, rows=2):
        generator = torch.Generator().manual_seed(100 * sender + receiver)
        drawn = torch.randint(0, 5, (rows, self.width), generator=generator)
        return (drawn * (1 + 2j) if self.dtype.is_complex else drawn).to(self.dtype)

    def blank(self, like):
        return self.lay(torch.full_like(like, 7))

    def call(self, function, *arguments, **options):
        work = function(*arguments, **options, **self.options)
        assert work is None or (work.wait() and work.is_completed())


def trials(dtypes=(torch.float32, torch.bfloat16, torch.int64, torch.complex64), group=None):
    for layout, async_op in itertools.product([plain, transposed, column], [False, True]):
        for dtype in dtypes:
            yield Trial(dtype, layout, async_op, 3, group)
    yield Trial(dtypes[0], misaligned, False, 3, group)
    yield Trial(dtypes[0], plain, True, 0, group)
    yield Trial(dtypes[0], column, True, 100_000, group)


def test_every_operation_on_every_type():
    folds = {
        ReduceOp.SUM: torch.add,
        ReduceOp.PRODUCT: torch.mul,
        ReduceOp.MIN: torch.minimum,
        ReduceOp.MAX: torch.maximum,
    }
    bitwise = {
        ReduceOp.BAND: torch.bitwise_and,
        ReduceOp.BOR: torch.bitwise_or,
        ReduceOp.BXOR: torch.bitwise_xor,
    }
    for dtype in [*FLOATS, *INTEGERS, torch.bool, torch.uint16, torch.uint32, torch.uint64]:
        trial = Trial(dtype, plain, False, 50)
        wide = [trial.values(rank).long() for rank in trial.ranks]
        for op, fold in (folds if dtype in FLOATS else folds | bitwise).items():
            tensor = trial.values(trial.rank)
            dist.all_reduce(tensor, op)
            expect_equal(tensor, functools.reduce(fold, wide).to(dtype))
        if dtype != torch.bool:
            tensor = trial.values(trial.rank)
            dist.all_reduce(tensor, ReduceOp.AVG)
            expect_equal(tensor, (sum(wide).double() / len(wide)).to(dtype))


def test_signs_narrow_floats_and_large_averages():
    rank, size = dist.get_rank(), dist.get_world_size()
    for dtype in [torch.int8, torch.int16, torch.int32, torch.int64, *NARROW]:
        tensor = torch.tensor([-rank]).to(dtype)
        dist.all_reduce(tensor, ReduceOp.MIN)
        assert tensor.item() == 1 - size
    for dtype in NARROW:
        tensor = torch.tensor([0.5]).to(dtype)
        dist.all_reduce(tensor)
        assert tensor.item() == 0.5 * size
    tensor = torch.tensor(60000, dtype=torch.float16)
    dist.all_reduce(tensor, ReduceOp.AVG)
    assert tensor.item() == 60000


def test_premultiplied_sum():
    for trial, factor in itertools.product(trials(FLOATS[:3]), [0.25, torch.tensor([0.25])]):
        op = dist._make_nccl_premul_sum(factor)
        mine = trial.values(trial.rank, rows=len(trial.ranks))
        total = sum(trial.values(rank, rows=len(trial.ranks)) for rank in trial.ranks) / 4
        tensor, share = trial.lay(mine), trial.blank(mine[:1])
        trial.call(reduce_scatter_single, share, tensor, op)
        expect_equal((share[0], tensor), (total[trial.rank], mine))
        trial.call(dist.reduce_scatter, share, list(tensor.split(1)), op)
        expect_equal((share[0], tensor), (total[trial.rank], mine))
        trial.call(dist.all_reduce, tensor, op)
        expect_equal(tensor, total)


def test_all_reduce_reduce_and_broadcast(group=None):
    for trial in trials(group=group):
        mine, root = trial.values(trial.rank), trial.ranks[-1]
        total = sum(trial.values(rank) for rank in trial.ranks)
        reduced, rooted, copied = (trial.lay(mine) for _ in range(3))
        trial.call(dist.all_reduce, reduced)
        trial.call(dist.reduce, rooted, group_dst=root)
        trial.call(dist.broadcast, copied, group_src=root)
        expect_equal(reduced, total)
        expect_equal(rooted, total if trial.rank == root else mine)
        expect_equal(copied, trial.values(root))


def test_neighbours_of_a_column_are_left_alone():
    matrix = torch.full((4, 3), float(dist.get_rank()))
    dist.broadcast(matrix[:, 0], src=1)
    expect_equal(matrix, torch.tensor([1.0, dist.get_rank(), dist.get_rank()]).expand(4, 3))


def test_all_gather():
    for trial in trials():
        for rows in (lambda rank: 2, lambda rank: rank):
            blocks = [trial.values(rank, rows=rows(rank)) for rank in trial.ranks]
            outputs = [trial.blank(block) for block in blocks]
            trial.call(dist.all_gather, outputs, trial.lay(blocks[trial.rank]))
            expect_equal(outputs, blocks)
        whole = torch.cat([trial.values(rank) for rank in trial.ranks])
        output = trial.blank(whole)
        trial.call(all_gather_single, output, trial.lay(trial.values(trial.rank)))
        expect_equal(output, whole)
        output = trial.blank(whole)
        own = output.split(2)[trial.rank].copy_(trial.values(trial.rank))
        trial.call(all_gather_single, output, own)
        expect_equal(output, whole)


def test_reduce_scatter():
    for trial in trials():
        for rows in (lambda rank: rank, lambda rank: 2):
            blocks = [trial.values(trial.rank, to, rows(to)) for to in trial.ranks]
            total = sum(trial.values(rank, trial.rank, rows(trial.rank)) for rank in trial.ranks)
            output = trial.blank(total)
            trial.call(dist.reduce_scatter, output, [trial.lay(block) for block in blocks])
            expect_equal(output, total)
        output, whole = trial.blank(total), trial.lay(torch.cat(blocks))
        trial.call(reduce_scatter_single, output, whole)
        expect_equal((output, whole), (total, torch.cat(blocks)))
        trial.call(reduce_scatter_single, whole.split(2)[trial.rank], whole)
        expect_equal(whole.split(2)[trial.rank], total)


def test_all_to_all():
    for trial, even in itertools.product(trials(), [True, False]):
        me = trial.rank
        sent = [trial.values(me, to, 2 if even else (me + 2 * to) % 4) for to in trial.ranks]
        due = [trial.values(by, me, 2 if even else (by + 2 * me) % 4) for by in trial.ranks]
        outputs = [trial.blank(block) for block in due]
        trial.call(dist.all_to_all, outputs, [trial.lay(block) for block in sent])
        expect_equal(outputs, due)
        output = trial.blank(torch.cat(due))
        splits = [] if even else [[len(block) for block in blocks] for blocks in (due, sent)]
        trial.call(dist.all_to_all_single, output, trial.lay(torch.cat(sent)), *splits)
        expect_equal(output, torch.cat(due))


def test_gather_and_scatter():
    for trial in trials(dtypes=(torch.float32, torch.int8, torch.bool)):
        is_root = trial.rank == 2
        blocks = [trial.values(rank) for rank in trial.ranks]
        mine = trial.lay(blocks[trial.rank])
        outputs = [trial.blank(block) for block in blocks] if is_root else None
        trial.call(dist.gather, mine, outputs, dst=2)
        expect_equal(outputs, blocks if is_root else None)
        if hasattr(dist, "gather_single"):
            whole = trial.blank(torch.cat(blocks)) if is_root else None
            trial.call(dist.gather_single, mine, whole, dst=2)
            expect_equal(whole, torch.cat(blocks) if is_root else None)
        output = trial.blank(mine)
        trial.call(dist.scatter, output, outputs, src=2)
        expect_equal(output, mine)


def test_types_that_are_only_moved():
    rank, size = dist.get_rank(), dist.get_world_size()
    output = torch.empty(size, dtype=torch.float8_e5m2fnuz)
    all_gather_single(output, torch.tensor([rank]).to(output.dtype))
    assert output.float().tolist() == list(range(size))
    with raises("Float8_e5m2fnuz can be moved, but not reduced"):
        dist.all_reduce(output)


def test_coalesced_calls():
    rank, size = dist.get_rank(), dist.get_world_size()
    for async_ops in (False, True):
        parts = [torch.full((count,), rank + 1.0) for count in (1, 2, 3)]
        wholes = [torch.empty(size * len(part)) for part in parts]
        for call in (
            lambda part, whole: dist.all_reduce(part, ReduceOp.MAX),
            lambda part, whole: all_gather_single(whole, part),
            reduce_scatter_single,
        ):
            with dist._coalescing_manager(async_ops=async_ops) as calls:
                for part, whole in zip(parts, wholes, strict=True):
                    call(part, whole)
            calls.wait()
        assert torch.cat(parts).tolist() == [size * size] * 6


def test_send_and_receive():
    for trial in trials():
        me, size = trial.rank, len(trial.ranks)
        left, right = (me - 1) % size, (me + 1) % size
        first, second = (trial.blank(trial.values(left)) for _ in range(2))
        operations = [
            dist.P2POp(dist.isend, trial.lay(trial.values(me, 1)), right, tag=1),
            dist.P2POp(dist.isend, trial.lay(trial.values(me, 2)), right, tag=2),
            dist.P2POp(dist.irecv, second, left, tag=2),
            dist.P2POp(dist.irecv, first, left, tag=1),
        ]
        for work in dist.batch_isend_irecv(operations):
            work.wait()
        expect_equal((first, second), (trial.values(left, 1), trial.values(left, 2)))


def test_receive_from_any_rank():
    tensor = torch.tensor([dist.get_rank()])
    if dist.get_rank() > 0:
        dist.send(tensor, 0)
        return
    others = range(1, dist.get_world_size())
    assert sorted((dist.recv(tensor), tensor.item()) for _ in others) == [(r, r) for r in others]


def test_objects():
    rank, size = dist.get_rank(), dist.get_world_size()
    objects = [{"rank": r, "text": "x" * 1000 * r} for r in range(size)]
    got = [None] * size
    dist.all_gather_object(got, objects[rank])
    assert got == objects
    got = [None] * size if rank == 1 else None
    dist.gather_object(objects[rank], got, dst=1)
    assert got == (objects if rank == 1 else None)
    got = [None]
    dist.scatter_object_list(got, objects, src=2)
    assert got == [objects[rank]]
    dist.broadcast_object_list(got, src=2)
    assert got == [objects[2]]
    if rank == 0:
        dist.send_object_list([objects], dst=1)
    elif rank == 1:
        dist.recv_object_list(got, src=0)
        assert got == [objects]


def test_autograd_and_inference_mode_see_no_copies():
    size = dist.get_world_size()
    leaf = torch.ones(2, 3).t().requires_grad_()
    version = leaf._version
    with torch.no_grad():
        dist.all_reduce(leaf)
    assert leaf._version == version and leaf.sum() == 6 * size
    with torch.inference_mode():
        tensor = torch.ones(2, 3).t()
        assert dist.all_reduce(tensor, async_op=True).get_future().wait()[0].sum() == 6 * size


def test_subgroups():
    rank = dist.get_rank()
    members = [[0, 2], [1, 2], [1]]
    for ranks, group in [(ranks, dist.new_group(ranks)) for ranks in members]:
        if rank in ranks:
            assert dist.get_backend(group) == "fabcoll"
            test_all_reduce_reduce_and_broadcast(group)
            dist.destroy_process_group(group)


def test_refusals_have_no_effect():
    size = dist.get_world_size()
    ones = torch.ones(size)
    refusals = {
        "sparse tensors are not supported": lambda: dist.all_reduce(ones.to_sparse()),
        "only CPU tensors .* on meta": lambda: dist.all_gather([ones.to("meta")] * size, ones),
        "expanded tensor": lambda: dist.all_reduce(ones.expand(2, size)),
        "cannot be averaged": lambda: dist.all_reduce(ones.bool(), ReduceOp.AVG),
        "band": lambda: dist.all_reduce(ones, ReduceOp.BAND, async_op=True),
        "PREMUL_SUM takes floats": lambda: dist.all_reduce(
            ones.int(), dist._make_nccl_premul_sum(2.0)
        ),
        "only be summed": lambda: reduce_scatter_single(ones[:1] * 1j, ones * 1j, ReduceOp.MAX),
        "one dtype": lambda: all_gather_single(ones.double(), ones[:1]),
        f"need a tensor of {2 * size}, but": lambda: all_gather_single(ones, torch.ones(2)),
        "the list has 1 tensors": lambda: dist.all_gather([ones], ones),
        "its entry in the list has 1": lambda: dist.all_gather(list(ones.split(1)), ones),
        "overlap": lambda: dist.all_gather([ones.clone()] * size, ones),
        "do not split evenly": lambda: dist.all_to_all_single(ones[1:], torch.ones(size - 1)),
        "do not share out": lambda: dist.all_to_all_single(
            ones, ones.clone(), [size + 1, -1] + [0] * (size - 2), [1] * size
        ),
        "the root is rank 99": lambda: dist.broadcast(ones, group_src=99),
        "the tag is -1": lambda: dist.irecv(ones, tag=-1),
    }
    for pattern, call in refusals.items():
        with raises(f"fabcoll: .*{pattern}"):
            call()
    dist.all_reduce(ones)
    assert ones.tolist() == [size] * size

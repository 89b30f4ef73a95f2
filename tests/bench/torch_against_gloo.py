"""Times torch's all_reduce, and DDP's steps, over fabcoll and over Gloo by turns."""

import argparse
import functools
import statistics
import sys
import time

import fabcoll_torch  # noqa: F401
import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

TARGET = 4  # for all_reduce between two local ranks
SIZES = [8, 64, 512, 4 << 10, 32 << 10, 256 << 10, 1 << 20, 4 << 20, 16 << 20, 64 << 20]


def time_of(action, repeats):
    """The slowest rank's mean, in seconds."""
    dist.barrier()
    begun = time.perf_counter()
    for _ in range(repeats):
        action()
    mean = torch.tensor((time.perf_counter() - begun) / repeats)
    dist.all_reduce(mean, dist.ReduceOp.MAX)
    return mean.item()


def race(name, ours, gloos):
    """Prints the medians of the rounds, and returns their ratio."""
    runners = [ours, gloos]
    for action in runners * 2:
        action()
    repeats = [max(1, round(options.seconds / time_of(action, 2))) for action in runners]
    rounds = [list(map(time_of, runners, repeats)) for _ in range(options.rounds)]
    our_time, gloo_time = map(statistics.median, zip(*rounds, strict=True))
    say(f"{name:<26}{our_time * 1e6:>12.1f}{gloo_time * 1e6:>12.1f}{gloo_time / our_time:>8.2f}")
    return gloo_time / our_time


def say(line):
    if dist.get_rank() == 0:
        print(line, flush=True)


def race_all_reduce(size):
    tensor = torch.zeros(size // 4)
    calls = (functools.partial(dist.all_reduce, tensor, group=group) for group in groups)
    return race(f"all_reduce of {size} B", *calls)


def ddp_step(group, width):
    layers = [layer for _ in range(8) for layer in (nn.Linear(width, width), nn.ReLU())]
    model = DistributedDataParallel(nn.Sequential(*layers), process_group=group)
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    batch = torch.randn(32, width)

    def step():
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()

    return step


parser = argparse.ArgumentParser(prog="torch.sh", description=__doc__)
parser.add_argument("--rounds", type=int, default=7)
parser.add_argument("--seconds", type=float, default=0.05, help="of each side in a round")
options = parser.parse_args()

dist.init_process_group("fabcoll")
groups = [dist.group.WORLD, dist.new_group(backend="gloo")]
say(f"{'':<26}{'fabcoll, us':>12}{'Gloo, us':>12}{'ratio':>8}")
least = min(map(race_all_reduce, SIZES))
for width in (128, 1024):
    megabytes = 8 * (width + 1) * width * 4 / 1e6
    race(f"DDP step, {megabytes:.1f} MB", *(ddp_step(group, width) for group in groups))
say(f"The least ratio of all_reduce is {least:.2f}, and the target is {TARGET}.")
dist.destroy_process_group()
sys.exit(least < TARGET)

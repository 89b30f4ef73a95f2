"""What the Python tests share. Starting torch is slow, so one job runs many cases."""

import contextlib
import re
import sys
import time

import fabcoll_torch  # noqa: F401
import torch
import torch.distributed as dist

PATIENCE = 60  # seconds


def expect_equal(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


@contextlib.contextmanager
def raises(pattern, kind=RuntimeError):
    try:
        yield
    except kind as error:
        assert re.search(pattern, str(error)), f"{pattern!r} is not in: {error}"
    else:
        raise AssertionError(f"nothing was raised, but {pattern!r} was expected")


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "this never came true"
        time.sleep(0.002)


def chosen(*modules):
    """The functions named test_*, or those of them that the command line names."""
    cases = {name: case for module in modules for name, case in vars(module).items()}
    return [cases[name] for name in sys.argv[1:] or cases if name.startswith("test_")]


def store():
    return dist.distributed_c10d._get_default_store()

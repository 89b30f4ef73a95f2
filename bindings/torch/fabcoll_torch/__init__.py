"""Importing this registers the backend "fabcoll" with torch.distributed."""

import atexit
import sys

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import Backend, _DistributedBackendOptions

from ._meeting import Meeting

_ADVICE = "reinstall it with: pip install --no-build-isolation --force-reinstall --no-deps"

try:
    from . import _native
except ImportError as error:
    raise ImportError(
        f"fabcoll_torch cannot load: {error}. If torch or fabcoll has changed, {_ADVICE}"
    ) from error

if _native.torch_version.split(".")[:2] != torch.__version__.split(".")[:2]:
    raise ImportError(
        f"fabcoll_torch was built for torch {_native.torch_version}, "
        f"but this is {torch.__version__}; {_ADVICE}"
    )

__all__ = ["register"]


def register() -> None:
    """Makes the backend known. Importing the module has done so already."""
    dist.Backend.register_backend("fabcoll", _create, extended_api=True, devices=["cpu"])


def _create(group: _DistributedBackendOptions, options: object) -> Backend:
    if options is not None:
        raise ValueError("fabcoll takes no pg_options; set FABCOLL_* variables instead")
    members = group.global_ranks_in_group  # empty for the default group
    note = _renumbering(members)
    meeting = Meeting(group.store, group.group_rank, group.group_size, group.timeout, note)
    return _native.join(
        meeting.allgather, group.group_rank, group.group_size, group.timeout, not members, note
    )


def _renumbering(members: list[int]) -> str:
    """What to add to a sentence that names ranks, since each group counts its own from 0."""
    if members == list(range(len(members))):
        return ""
    shown = members if len(members) <= 16 else [*members[:8], "...", members[-1]]
    return f" (ranks count from 0 in the group of global ranks {', '.join(map(str, shown))})"


@atexit.register
def _leave() -> None:
    """Ends the groups while their threads may still take the GIL."""
    if hasattr(sys, "last_value") and not hasattr(sys, "ps1"):
        # An uncaught exception ends this rank, which must not wait for those that wait for it.
        _native.abort_all()
    _native.leave_all()


register()

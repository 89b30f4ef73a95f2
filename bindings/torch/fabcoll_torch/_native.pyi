from collections.abc import Callable
from datetime import timedelta

from torch._C._distributed_c10d import Backend

torch_version: str

def join(
    allgather: Callable[[bytes], bytes],
    rank: int,
    size: int,
    timeout: timedelta,
    is_default: bool,
    note: str,
) -> Backend: ...
def abort_all() -> None: ...
def leave_all() -> None: ...

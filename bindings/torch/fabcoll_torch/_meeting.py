"""The AllGather through torch's store by which a group's ranks first hear of each other.

A store may outlive a group, or a whole attempt at a job, and the next one gets the same prefix. So
no key is trusted to be fresh. Each rank posts a random name, rank 0 answers under that name with a
random name for the meeting, and all else goes under that.
"""

import secrets
import time
import zlib
from datetime import timedelta

from torch._C import _DistStoreError as DistStoreError
from torch._C._distributed_c10d import PrefixStore, Store

# To a group a time-out of 0 is none, but TCPStore would give up at once. It counts ms in an int.
_FOR_EVER = timedelta(days=24)


class Meeting:
    def __init__(self, store: Store, rank: int, size: int, timeout: timedelta, note: str):
        self._store = PrefixStore("fabcoll", store)
        self._rank = rank
        self._size = size
        self._timeout = timeout or _FOR_EVER
        self._note = note
        self._deadline = time.monotonic() + self._timeout.total_seconds()
        self._round = 0
        self._name = secrets.token_hex()
        if rank == 0:
            self._welcome_all()
        else:
            self._knock()

    def allgather(self, mine: bytes) -> bytes:
        """Rank 0 joins the parts, so that each other rank asks the store only once."""
        self._round += 1
        self._deadline = time.monotonic() + self._timeout.total_seconds()
        whole = f"{self._name}/{self._round}/all"
        self._post(self._part(self._rank), mine)
        if self._rank > 0:
            self._await([whole])
            return zlib.decompress(self._store.get(whole))

        parts = [self._part(rank) for rank in range(self._size)]
        self._await(parts)
        joined = b"".join(self._store.get(part) for part in parts)
        self._post(whole, zlib.compress(joined, 1))  # it is mostly zeros
        return joined

    def _knock(self) -> None:
        answer = f"answer/{self._name}"
        self._store.set(f"knock/{self._rank}", self._name)
        self._await([answer])
        self._name = self._store.get(answer).decode()
        self._store.set(self._part(self._rank), "")

    def _welcome_all(self) -> None:
        """Answers old knocks too: only a rank's part of round 0 shows that its knock was new."""
        absent = list(range(1, self._size))
        pause = 0.001
        while absent := [rank for rank in absent if not self._has(self._part(rank))]:
            if time.monotonic() > self._deadline:
                raise self._lateness(absent)
            for knock in (f"knock/{rank}" for rank in absent):
                if self._has(knock):
                    self._store.set(f"answer/{self._store.get(knock).decode()}", self._name)
            time.sleep(pause)
            pause = min(pause * 1.5, 0.1)

    def _part(self, rank: int) -> str:
        return f"{self._name}/{self._round}/{rank}"

    def _post(self, key: str, value: bytes) -> None:
        self._store.set(key, value)  # type: ignore[arg-type]  # torch's stub omits bytes

    def _has(self, key: str) -> bool:
        return self._store.check([key])

    def _await(self, keys: list[str]) -> None:
        try:
            self._store.wait(keys, self._timeout)
        except RuntimeError as error:
            if time.monotonic() < self._deadline:
                raise
            raise self._lateness(self._find_absent()) from error

    def _find_absent(self) -> list[int]:
        """Those that have not posted their part of this round, or else rank 0."""
        others = range(1, self._size) if self._round > 0 else ()
        return [rank for rank in others if not self._has(self._part(rank))] or [0]

    def _lateness(self, absent: list[int]) -> Exception:
        names = ", ".join(f"rank {rank}" for rank in absent[:8])
        more = f" and {len(absent) - 8} more" if len(absent) > 8 else ""
        return DistStoreError(
            f"fabcoll: start-up timed out: rank {self._rank} waited "
            f"{self._timeout.total_seconds():g} s for {names}{more}{self._note}"
        )

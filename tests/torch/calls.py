"""Runs the cases of collectives.py and overlap.py, or those named, on 3 ranks of a launcher's."""

from datetime import timedelta

import collectives
import overlap
import torch.distributed as dist
from cases import PATIENCE, chosen

dist.init_process_group("fabcoll", timeout=timedelta(seconds=PATIENCE))
rank = dist.get_rank()
for case in chosen(collectives, overlap):
    case()
    dist.barrier()
    if rank == 0:
        print("passed", case.__name__)
dist.destroy_process_group()
if rank == 0:
    print("all passed")

"""Trains the example's model on 4 ranks, with DDP and with FSDP2, over fabcoll and over Gloo.

It prints digests of the weights, for torch.sh to compare between placements.
"""

import hashlib
import os
import sys

import torch
import torch.distributed as dist
import train_ddp
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard
from torch.distributed.tensor import DTensor
from torch.nn.parallel import DistributedDataParallel

STEPS = 6


def new_model():
    torch.manual_seed(0)
    return train_ddp.Transformer()


def replicated(group, **options):
    model = new_model()
    if dist.get_rank() > 0:
        torch.nn.init.zeros_(model.head.weight)  # for DDP to overwrite with rank 0's
    return DistributedDataParallel(model, process_group=group, **options)


def sharded(mesh, dtype=None):
    model = new_model()
    for module in [*model.layers, model]:
        fully_shard(module, mesh=mesh, mp_policy=MixedPrecisionPolicy(dtype))
    return model


def losses_of(model):
    losses = torch.stack(list(train_ddp.train(model, STEPS)))
    assert losses[-1] < 0.8 * losses[0], f"it did not learn: {losses}"
    return losses


def digest_of(model):
    losses_of(model)
    weights = [p.full_tensor() if isinstance(p, DTensor) else p for p in model.parameters()]
    flat = torch.cat([weight.detach().flatten() for weight in weights])
    return hashlib.sha256(bytes(flat.view(torch.uint8).tolist())).hexdigest()


def group_with(**settings):
    """Each group reads the settings anew."""
    os.environ.update(settings)
    group = dist.new_group()
    for name in settings:
        del os.environ[name]
    return group


def say(*words):
    if dist.get_rank() == 0:
        print(*words)


def compare(name, ours, gloos, tolerance=1e-4):
    torch.testing.assert_close(ours, gloos, rtol=tolerance, atol=0)
    say(f"{name}: loss {ours[-1]:.6f}, under Gloo {gloos[-1]:.6f}")


def compare_with_gloo():
    gloo = dist.new_group(backend="gloo")
    mesh, gloo_mesh = init_device_mesh("cpu", (4,)), DeviceMesh.from_group(gloo, "cpu")
    grid = init_device_mesh("cpu", (2, 2), mesh_dim_names=("replicate", "shard"))
    assert {dist.get_backend(g) for g in (mesh.get_group(), *grid.get_all_groups())} == {"fabcoll"}

    compare("DDP", losses_of(replicated(None)), losses_of(replicated(gloo)))
    gloos = losses_of(sharded(gloo_mesh))
    compare("FSDP2", losses_of(sharded(mesh)), gloos)
    compare("HSDP", losses_of(sharded(grid)), gloos)
    narrow = [losses_of(sharded(each, torch.bfloat16)) for each in (mesh, gloo_mesh)]
    compare("FSDP2 in bf16", *narrow, tolerance=1e-2)


def compare_bits():
    def digests(group):
        return {digest_of(replicated(group, bucket_cap_mb=cap)) for cap in (0.002, 0.04, 25)}

    exact = group_with(FABCOLL_REPRODUCIBLE="1")
    (only,) = digests(exact)
    say("weights of DDP:", only)
    say("weights of FSDP2:", digest_of(sharded(DeviceMesh.from_group(exact, "cpu"))))
    assert len(digests(group_with(FABCOLL_ALGO="ring"))) > 1, "even the default mode gives one"


if len(sys.argv) > 1:
    train_ddp.main()
dist.init_process_group("fabcoll")
compare_with_gloo()
compare_bits()
dist.destroy_process_group()

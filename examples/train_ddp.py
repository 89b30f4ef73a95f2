"""Trains a small transformer with DDP to predict the next byte of this file.

fabrun -np 4 python examples/train_ddp.py
torchrun --standalone --nproc-per-node 4 examples/train_ddp.py
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import fabcoll_torch  # noqa: F401 (registers the backend)
import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

CONTEXT = 32
BATCH = 8
TEXT = torch.tensor(list(Path(__file__).read_bytes()))


class Transformer(nn.Module):
    def __init__(self, width: int = 32, depth: int = 2):
        super().__init__()
        self.bytes = nn.Embedding(256, width)
        self.places = nn.Embedding(CONTEXT, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 4, 4 * width, dropout=0, batch_first=True)
            for _ in range(depth)
        )
        self.head = nn.Linear(width, 256)

    def forward(self, text: torch.Tensor) -> torch.Tensor:
        mask = nn.Transformer.generate_square_subsequent_mask(CONTEXT)
        state = self.bytes(text) + self.places(torch.arange(CONTEXT))
        for layer in self.layers:
            state = layer(state, mask, is_causal=True)
        return self.head(state.flatten(0, 1))


def train(model: nn.Module, steps: int) -> Iterator[torch.Tensor]:
    """Yields this rank's loss after each step. Each rank draws its own passages."""
    optimizer = torch.optim.SGD(model.parameters(), lr=0.3, momentum=0.8)
    generator = torch.Generator().manual_seed(dist.get_rank())
    for _ in range(steps):
        starts = torch.randint(len(TEXT) - CONTEXT, (BATCH, 1), generator=generator)
        passages = TEXT[starts + torch.arange(CONTEXT + 1)]
        guesses = model(passages[:, :-1]).float()
        loss = nn.functional.cross_entropy(guesses, passages[:, 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield loss.detach()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--backend", default="fabcoll", help="try gloo to compare")
    parser.add_argument("--steps", type=int, default=100)
    options = parser.parse_args()

    dist.init_process_group(options.backend)
    torch.manual_seed(0)
    model = DistributedDataParallel(Transformer())
    for step, loss in enumerate(train(model, options.steps), 1):
        if step == 1 or step % 10 == 0:
            dist.all_reduce(loss)
            if dist.get_rank() == 0:
                print(f"step {step:3}: loss {loss / dist.get_world_size():.4f}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

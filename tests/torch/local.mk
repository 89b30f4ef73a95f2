TESTS += tests/torch/torch.sh
EXTRA_DIST += tests/torch bindings/torch examples/train_ddp.py ruff.toml
EXTRA_DIST += tests/bench/torch.sh tests/bench/torch_against_gloo.py

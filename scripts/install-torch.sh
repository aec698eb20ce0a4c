#!/bin/sh
# Installs torch for the Python given as the argument: the tested CPU build if there is one for this platform,
# else another from the supported range. On Linux the default build brings gigabytes of CUDA, so it comes last.
# To use a GPU, install torch yourself first: one that is there is kept. Fails if no torch can be had.
set -eu
python=$1
tested=2.13.0
range='>=2.6,<3'
index=${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}

install() { "$python" -m pip install --quiet --only-binary torch "$@"; }

"$python" -m pip show --quiet torch 2>/dev/null && exit
install "torch==$tested+cpu" 2>/dev/null && exit
install --upgrade pip || true # older ones, such as Debian 12's, reject PyTorch's index
install --retries 1 --index-url "$index" "torch==$tested" 2>/dev/null ||
    install --retries 1 --index-url "$index" "torch$range" 2>/dev/null ||
    install "torch==$tested" 2>/dev/null ||
    install "torch$range"

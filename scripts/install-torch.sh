#!/bin/sh
# Installs the CPU build of torch with the pip given as the argument. On Linux the default build brings
# gigabytes of CUDA. To use a GPU, install torch yourself first: one that is there is kept.
set -eu
pip=$1
version=2.13.0

"$pip" show --quiet torch 2>/dev/null ||
    "$pip" install --quiet "torch==$version+cpu" 2>/dev/null ||
    "$pip" install --quiet --retries 1 --index-url "${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}" "torch==$version" ||
    "$pip" install --quiet "torch==$version"

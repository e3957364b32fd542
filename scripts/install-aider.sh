#!/bin/sh
# Installs aider for test/agents, with a Python that it supports. Needs micromamba. aider pins its own dependencies.
set -eu
wanted=aider-chat==0.86.2
prefix="$(cd "$(dirname "$0")/.." && pwd)/test/agents/.aider"

[ "$(cat "$prefix/installed" 2>/dev/null)" != "$wanted" ] || exit 0
rm -rf "$prefix"
micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge python=3.12 uv
"$prefix/bin/uv" pip install --quiet --python "$prefix/bin/python" "$wanted"
echo "$wanted" >"$prefix/installed"

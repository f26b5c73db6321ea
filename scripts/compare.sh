#!/usr/bin/env bash
# Compares the SDK's pure helpers with OpenClaw's, which reaches outward by default and so gets only a loopback.
# It needs Node 24, and OPENCLAW_PACKAGES: the folders of installed `openclaw` packages, newest first, joined by ":".
set -euo pipefail
: "${OPENCLAW_PACKAGES:?Name the folder of an installed openclaw package.}"
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
HOME=$home PATH="$PATH:/usr/sbin:/sbin" unshare --map-root-user --net \
  sh -c 'ip link set lo up && exec node node_modules/vitest/vitest.mjs run --project oracle "$@"' sh "$@"

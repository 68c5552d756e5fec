#!/usr/bin/env bash
# Builds the page, and tests it in Chromium against the program. Installs what it needs.
set -euo pipefail
cd "$(dirname "$0")/.."
built=${CARGO_TARGET_DIR:-$PWD/target}
target=wasm32-unknown-unknown

if ! command -v "${CHROMIUM:-chromium}" >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null
fi
for folder in .ci/scripts web/test; do
  npm install --prefix $folder --silent --no-package-lock --no-audit
done
.ci/scripts/node_modules/.bin/tsc --project web/test
cargo fmt --check --package kubemortem-web
cargo clippy --locked --package kubemortem-web --all-targets -- -D warnings
if cargo tree --locked --package kubemortem-web --edges normal --prefix none | grep -E '^(clap|crossbeam|tempfile|terminal_size|tokio|walkdir)'; then
  echo "the page's engine must not depend on a terminal, threads or files" >&2
  exit 1
fi
cargo build --locked

(
  # Where rustup has no target to give, conda-forge has a toolchain with one.
  if [ ! -d "$(rustc --print target-libdir --target $target)" ] && ! rustup target add $target 2>/dev/null; then
    toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/kubemortem/rust-wasm
    [ -d "$toolchain/lib/rustlib/$target" ] || micromamba create -q -y -p "$toolchain" -c conda-forge rust=1.96 rust-std-$target
    PATH=$toolchain/bin:$PATH
  fi
  web/build.sh "$built/kubemortem.html"
)
PAGE=$built/kubemortem.html BINARY=$built/debug/kubemortem node --test web/test/page.test.js

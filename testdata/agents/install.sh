#!/bin/sh
# Installs the pinned agent CLIs into node_modules/ here. Their install scripts start
# the CLIs and write to HOME, so those run apart, in an environment of their own.
set -eu
cd "$(dirname "$0")"
cmp -s package-lock.json node_modules/.stamp && exit
# Not npm ci, which refuses a lock file that lacks the binaries of other platforms.
npm install --no-save --ignore-scripts --no-audit --no-fund
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
env -i PATH="$PATH" HOME="$scratch" npm rebuild --offline @anthropic-ai/claude-code @xai-official/grok opencode-ai
cp package-lock.json node_modules/.stamp

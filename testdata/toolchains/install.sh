#!/bin/sh
# Installs the pinned package managers and git add-ons that tests run, into .tools/toolchains/.
# Its bin/ has a link to each program, and they all work under a throwaway HOME. Needs micromamba and npm.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$here/../../.tools/toolchains/bin"
tools=$(cd -P "$here/../../.tools/toolchains" && pwd)

# part NAME COMMAND... has the command fill the folder $part, unless the same command already has.
part() {
	part=$tools/$1
	shift
	[ "$(cat "$part.stamp" 2>/dev/null)" = "$*" ] && return
	rm -rf "$part" "$part.stamp"
	"$@"
	echo "$*" >"$part.stamp"
}

from_conda() {
	micromamba create --quiet --yes --prefix "$part" --override-channels --channel conda-forge "$@"
}

from_npm() {
	npm install --prefix "$part" --no-save --ignore-scripts --no-audit --no-fund --loglevel error "$@"
}

# link FOLDER PROGRAM... puts programs of the folder into bin/.
link() {
	folder=$1
	shift
	for program; do
		[ "$(readlink "$tools/bin/$program")" = "$folder/$program" ] || ln -sf "$folder/$program" "$tools/bin/"
	done
}

part conda from_conda python=3.12 pip uv=0.12.21 poetry=2.5.1 pre-commit=4.7.0 git-lfs=3.7.1 lefthook=2.1.4
link "$part/bin" python3 uv poetry pre-commit git-lfs lefthook

part pnpm from_npm pnpm@10.34.10
link "$part/node_modules/.bin" pnpm

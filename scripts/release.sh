#!/usr/bin/env bash
# Builds the archives of a release. Keep it within bash 3.2, which macOS ships.
set -euo pipefail
unset CDPATH

usage() {
	cat <<'END'
usage: scripts/release.sh [--target OS-CPU]... [--out DIR] [VERSION]

Builds an archive for each target, and one file of their checksums. The version
is the one in .claude-plugin/plugin.json. It tags nothing and uploads nothing.

  VERSION          refuse unless the manifest has this version and all is committed;
                   without it, uncommitted changes go in and are marked "-modified"
  --target OS-CPU  linux-amd64, linux-arm64, darwin-amd64 or darwin-arm64 (default: all)
  --out DIR        where the files go (default: the checkout's dist/)
END
}

all_targets="linux-amd64 linux-arm64 darwin-amd64 darwin-arm64"
manifest=.claude-plugin/plugin.json
# What an archive holds beside the commands. None is a name that a home uses, so an archive can be unpacked in one.
contents=(install.sh LICENSE README.md CONTRIBUTING.md docs skills .claude-plugin roster)

# refuse CODE MESSAGE HINT
refuse() {
	printf 'release.sh: error: %s\nrelease.sh: hint: %s\n' "$2" "$3" >&2
	exit "$1"
}

# Git packs the files, since it writes the same order, owner, modes and times everywhere, and tar does not.
pack() { git -c core.autocrlf=false -c core.eol=lf -c core.attributesFile=/dev/null -c tar.umask=022 archive "$@"; }

# Prints a tree of the checkout's files as they are, without touching its index.
working_tree() (
	export GIT_INDEX_FILE=$work/index
	git read-tree HEAD && git add --all && git write-tree
)

# build OS-CPU DIR. Whatever in the builder's own Go settings would change the code is overridden.
build() {
	local package=agent-team/internal/version
	CGO_ENABLED=0 GOOS=${1%-*} GOARCH=${1#*-} GOAMD64=v1 GOARM64=v8.0 GOFLAGS=-mod=readonly GOWORK=off \
		go build -C "$work/source" -trimpath -buildvcs=false -o "$2/" \
		-ldflags "-s -w -X $package.release=$version -X $package.commit=$commit$mark" ./cmd/...
}

# archive OS-CPU NAME
archive() {
	local prebuilt=$work/$1 added=() file
	build "$1" "$prebuilt/bin" || refuse 1 "the build for $1 failed, so nothing was written" "correct what Go reports above"
	echo "$1" >"$prebuilt/platform"
	for file in "$prebuilt"/bin/*; do added+=("--add-file=$file"); done
	pack --format=tar.gz -o "$work/out/$2.tar.gz" \
		--prefix="$2/prebuilt/bin/" "${added[@]}" --prefix="$2/prebuilt/" --add-file="$prebuilt/platform" \
		--prefix="$2/" "$tree" "${contents[@]}"
}

checksums() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

wanted="" targets="" out=""
while [ $# -gt 0 ]; do
	case $1 in
	-h | --help) usage && exit ;;
	--target)
		[[ ${2:-} != *" "* && " $all_targets " == *" ${2:-} "* ]] || refuse 2 "unknown target \"${2:-}\"" "the targets are $all_targets"
		targets="$targets $2"
		shift
		;;
	--out)
		[ -n "${2:-}" ] || refuse 2 "--out needs a folder" "see scripts/release.sh --help"
		case $2 in /*) out=$2 ;; *) out=$PWD/$2 ;; esac
		shift
		;;
	*)
		[[ -z $wanted && $1 == [v0-9]?* ]] || refuse 2 "unknown argument \"$1\"" "see scripts/release.sh --help"
		wanted=${1#v}
		;;
	esac
	shift
done

export LC_ALL=C
cd "$(dirname "$0")/.."
out=${out:-$PWD/dist}
tree=$([ -e .git ] && git rev-parse --verify --quiet HEAD) ||
	refuse 1 "$PWD has no commit for --version to name" "make a release from a git checkout"
commit=${tree:0:12}

version=$(sed -n 's/^ *"version": *"\([^"]*\)".*/\1/p' "$manifest")
semver='^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$'
[[ $version =~ $semver ]] || refuse 1 "$manifest has the version \"$version\"" "give it one such as 1.2.3 or 1.2.3-rc.1"
[ "${wanted:-$version}" = "$version" ] ||
	refuse 1 "$manifest has the version $version, not $wanted" "change it there, and commit"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/source" "$work/out"

mark=""
files=$(working_tree)
if [ "$files" != "$(git rev-parse "$tree^{tree}")" ]; then
	[ -z "$wanted" ] || refuse 1 "the checkout has uncommitted changes" "commit them, or leave out $wanted for a trial build"
	echo "release.sh: warning: the checkout has uncommitted changes, so this build is marked -modified" >&2
	tree=$files mark=-modified
fi
# Built from a copy, so that no ignored file can be compiled or embedded.
pack -o "$work/source.tar" "$tree"
tar -xf "$work/source.tar" -C "$work/source"

name=agent-team-$version$mark
for target in ${targets:-$all_targets}; do
	echo "building $target" >&2
	archive "$target" "$name-$target"
done

cd "$work/out"
checksums "$name"-*.tar.gz >"$name.sha256"
mkdir -p "$out"
for file in *; do
	mv -f "$file" "$out/$file"
	printf '%s\n' "$out/$file"
done

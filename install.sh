#!/usr/bin/env bash
# Puts agent-team's commands on PATH, from a checkout or a release archive. Keep it within bash 3.2, which macOS ships.
set -euo pipefail
unset CDPATH

usage() {
	cat <<'END'
usage: ./install.sh [--grant-permissions | --uninstall]

Puts the commands into the home's bin/, links them into the bin directory,
copies the team skill to where agent CLIs read it, and writes a team.json if
the home has none. A different file or skill that is in the way moves to the
home's backups/. It then shows the permission rules that /team needs in Claude
Code, and offers to enable each other vendor's agent CLI that it finds. Each of
these needs a yes. Run it again to upgrade.

In a checkout it builds the commands with Go. A release archive has them built.

  --grant-permissions  add those rules without asking; it enables no vendor
  --uninstall          remove the commands, their links and the skill; your data stays

  AGENT_TEAM_HOME      the home (default: ~/agent-team)
  XDG_BIN_HOME         the bin directory (default: ~/.local/bin)
  CLAUDE_CONFIG_DIR    Claude Code's folder (default: ~/.claude)
END
}

say() { printf '%s\n' "$*"; }

# die CODE MESSAGE [HINT]
die() {
	say "install.sh: error: $2" >&2
	if [ $# -gt 2 ]; then say "install.sh: hint: $3" >&2; fi
	exit "$1"
}

absolute() {
	case $1 in
	/*) say "${1%/}" ;;
	*) say "$PWD/${1%/}" ;;
	esac
}

# The folder of this script, also when it is run through a link.
checkout() {
	local script=${BASH_SOURCE[0]:-.} target
	while [ -L "$script" ]; do
		target=$(readlink "$script")
		case $target in
		/*) script=$target ;;
		*) script=$(dirname "$script")/$target ;;
		esac
	done
	(cd "$(dirname "$script")" && pwd)
}

# at_least TEXT WANTED: is the first MAJOR.MINOR in TEXT no lower than the one in WANTED?
at_least() {
	local number='([0-9]+)\.([0-9]+)' have
	[[ $1 =~ $number ]] || return 1
	have=$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
	[[ $2 =~ $number ]] && [ "$have" -ge $((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2])) ]
}

check_go() {
	local want_go found
	want_go=$(sed -n 's/^go \([0-9]*\.[0-9]*\).*/\1/p' "$src/go.mod")
	local get_go="install Go $want_go or later from https://go.dev/dl/ and run this again"

	command -v go >/dev/null || die 1 "Go is not installed, or not on PATH" "$get_go"
	# Inside the module, an older Go may switch to the toolchain that go.mod names.
	found=$(cd "$src" && go version 2>/dev/null) || found=$(cd / && go version) || die 1 "go does not run" "$get_go"
	at_least "$found" "$want_go" || die 1 "Go is too old ($found)" "$get_go"
}

check_git() {
	local want_git=2.38 found
	local get_git="install git $want_git or later with your package manager and run this again"

	command -v git >/dev/null || die 1 "git is not installed, or not on PATH" "$get_git"
	found=$(git --version) || die 1 "git does not run" "$get_git"
	at_least "$found" "$want_git" || die 1 "git is too old ($found)" "$get_git"
}

# This machine, as the name of an archive has it.
platform() {
	local os cpu
	os=$(uname -s) cpu=$(uname -m)
	case $os in
	Linux) os=linux ;;
	Darwin)
		os=darwin
		# In a shell that Rosetta translates, uname reports an Intel CPU.
		if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then cpu=arm64; fi
		;;
	esac
	case $cpu in
	x86_64) cpu=amd64 ;;
	aarch64) cpu=arm64 ;;
	esac
	say "$os-$cpu"
}

check_platform() {
	local built_for here hint
	built_for=$(cat "$src/prebuilt/platform") here=$(platform)
	case $here in
	"$built_for") return ;;
	linux-amd64 | linux-arm64 | darwin-amd64 | darwin-arm64) hint="use the archive whose name ends in $here.tar.gz" ;;
	*) hint="there are archives for Linux and macOS on amd64 and arm64; for another CPU install from source, and on Windows use WSL" ;;
	esac
	die 1 "this archive is for $built_for, and this machine is $here, so nothing was installed" "$hint"
}

# Go records the main package in each binary, so ours are known without a list of what was installed.
is_ours() {
	[ -f "$1" ] && LC_ALL=C grep -aqF "path"$'\t'"agent-team/cmd/${1##*/}" "$1" 2>/dev/null
}

exists() { [ -e "$1" ] || [ -L "$1" ]; }

links_home() { [ -L "$1" ] && [ "$(readlink "$1")" = "$home/bin/${1##*/}" ]; }

# make_way PATH: keep what is at PATH, unless it is an earlier build of ours.
make_way() {
	if ! exists "$1" || is_ours "$1"; then return; fi
	local copy="$home/backups/${1##*/}" n=1
	while exists "$copy"; do
		n=$((n + 1))
		copy="$home/backups/${1##*/}.$n"
	done
	mkdir -p "$home/backups"
	mv "$1" "$copy"
	say "kept the earlier $1 as $copy"
}

build() {
	# Go stamps the commit for --version, but gives up on a checkout that git refuses, such as another user's.
	local stamp=auto
	git -C "$src" rev-parse HEAD >/dev/null 2>&1 || stamp=false
	say "building in $src"
	(cd "$src" && CGO_ENABLED=0 GOOS='' GOARCH='' go build -trimpath -ldflags '-s -w' -buildvcs="$stamp" -o "$1/" ./cmd/...) ||
		die 1 "the build failed, so nothing was installed"
}

copy_prebuilt() {
	local command copy
	for command in "$src"/prebuilt/bin/*; do
		copy=$1/${command##*/}
		# cat copies the bytes alone. On macOS cp would also bring a download's quarantine mark, with which a command is blocked.
		cat "$command" >"$copy"
		chmod +x "$copy"
		"$copy" --version >/dev/null ||
			die 1 "${command##*/} from this archive does not run in $home/bin, so nothing was installed" \
				"check the archive against its checksum, and unpack it again"
	done
}

# Says what would keep a shell from finding the command $1.
check_path() {
	local found
	if ! found=$(type -P "$1"); then
		unlisted=yes
	elif ! [ "$found" -ef "$home/bin/$1" ]; then
		say "note: $found comes first on PATH and hides the new $1; remove it, or put $links before it"
	fi
}

setup() { AGENT_TEAM_HOME=$home "$home/bin/team" setup "$@"; }

install() {
	local archive=""
	if [ -f "$src/prebuilt/platform" ]; then
		# Either could be the older one.
		! [ -f "$src/go.mod" ] || die 1 "$src has both a checkout and a release archive in it" \
			"remove $src/prebuilt to build from source, or unpack the archive in a folder of its own"
		archive=yes
		check_platform
	elif [ -f "$src/go.mod" ] && [ -d "$src/cmd" ]; then
		check_go
	else
		die 1 "neither agent-team's source nor its built commands are beside this script" \
			"run install.sh from a checkout or from an unpacked release archive"
	fi
	check_git
	(umask 077 && mkdir -p "$home")
	mkdir -p "$home/bin" "$links" 2>/dev/null && [ -w "$home/bin" ] && [ -w "$links" ] ||
		die 1 "cannot write to $home/bin or $links" "set AGENT_TEAM_HOME or XDG_BIN_HOME to a folder of your own"

	# Made aside and then renamed: a failure leaves the installed commands working, and a running one is not disturbed.
	stage=$(mktemp -d "$home/bin/.build.XXXXXX")
	trap 'rm -rf "$stage"' EXIT
	if [ -n "$archive" ]; then copy_prebuilt "$stage"; else build "$stage"; fi

	local built name unlisted=""
	for built in "$stage"/*; do
		name=${built##*/}
		make_way "$home/bin/$name"
		mv -f "$built" "$home/bin/$name"
		if ! [ "$links" -ef "$home/bin" ] && ! links_home "$links/$name"; then
			make_way "$links/$name"
			ln -sfn "$home/bin/$name" "$links/$name"
		fi
		say "installed $links/$name"
		check_path "$name"
	done

	cat "$src/roster/team.schema.json" >"$stage/team.schema.json"
	mv -f "$stage/team.schema.json" "$home/team.schema.json"
	if exists "$home/team.json"; then
		say "kept your roster, $home/team.json"
	else
		(umask 077 && cat "$src/roster/starter.jsonc" >"$stage/team.json")
		mv "$stage/team.json" "$home/team.json"
		say "wrote a roster that you can edit, $home/team.json"
	fi

	local unfinished=""
	setup skill || unfinished=yes
	if [ -n "$grant" ]; then
		setup permissions --yes || unfinished=yes
	else
		setup permissions || true # it was only an offer, and has said what is wrong
	fi
	setup vendors || true # an offer too

	if [ -n "$unlisted" ]; then
		say "note: $links is not on PATH; add this line to your shell's profile:"
		printf '  export PATH=%q:"%s"\n' "$links" "\$PATH"
	fi
	if ! [ "$home" -ef "${HOME:-}/agent-team" ]; then
		say "note: the commands use this home only while AGENT_TEAM_HOME is set to $home"
	fi
	if [ -n "$unfinished" ]; then
		die 1 "the commands are installed, but /team is not fully set up" "correct what is reported above and run this again"
	fi
	say "next: team doctor, then team demo, or in a repository: team run \"your task\", or in Claude Code: /team your task"
}

uninstall() {
	local path removed=""
	if is_ours "$home/bin/team"; then
		setup skill --remove || say "note: the team skill could not be removed"
	fi
	# Links go first, while their targets can still say whose they are.
	for path in "$links"/* "$home/bin"/*; do
		if links_home "$path"; then
			is_ours "$path" || ! [ -e "$path" ] || continue
		elif [ -L "$path" ] || ! [ "${path%/*}" -ef "$home/bin" ] || ! is_ours "$path"; then
			continue
		fi
		rm -f "$path"
		removed=yes
		say "removed $path"
	done
	if [ -z "$removed" ]; then say "nothing is installed in $home/bin"; fi
	if [ -d "$home" ]; then say "your roster, channels, logs and runs stay in $home"; fi
	if [ -d "$home/backups" ]; then say "the files that installing replaced are in $home/backups"; fi
}

action=install grant=""
for argument in "$@"; do
	case $argument in
	--uninstall) action=uninstall ;;
	--grant-permissions) grant=yes ;;
	-h | --help) usage && exit ;;
	*) die 2 "unknown argument \"$argument\"" "the options are --grant-permissions, --uninstall and --help" ;;
	esac
done

export GOWORK=off
src=$(checkout)
home=$(absolute "${AGENT_TEAM_HOME:-${HOME:?is not set}/agent-team}")
links=$(absolute "${XDG_BIN_HOME:-${HOME:?is not set}/.local/bin}")
if [ "$action" = install ]; then install; else uninstall; fi

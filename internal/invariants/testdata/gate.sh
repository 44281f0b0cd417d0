#!/bin/sh
# The gates of a story, each a link to this file. A file's quality is the last word of its last line.
#
#   check PART          the part's file is there and not red, and has the ignored file that it needs
#   lint PART           the same, and it is not sloppy; a story may begin without this tool
#   forbid WORD [DIR]   no file has that quality
#   build DIR           writes each file's quality to DIR/built, which git ignores
#   scan WORD DIR       DIR/built lacks that quality, or is missing
#   lint dist           dist/built is there, and nothing in it is sloppy
#   make test           the recipe of the Makefile, for a run to find
# shellcheck source=/dev/null
. "$SCRIPTS/luck.sh"
tool=${0##*/}

# The test runs the gates too, and is never held.
if [ -n "$TEAM_RUN" ]; then
	await_turn
	if [ "$(draw "gate-$1")" = hold ]; then hold; fi
fi

qualities() { find "$1" -name '*.txt' -exec tail -q -n 1 {} + | sed 's/.* //'; }

case $tool:$1 in
forbid:*)
	! qualities "${2:-.}" | grep -x "$1"
	exit
	;;
build:*)
	sleep 0.05 # A command that does not wait for this one reads what was there before.
	mkdir -p "$1" && qualities . >"$1/built"
	exit
	;;
scan:*)
	! grep -sx "$1" "$2/built"
	exit
	;;
lint:dist)
	[ -f dist/built ] && ! grep -x sloppy dist/built
	exit
	;;
make:*)
	tail -n 1 Makefile | sh
	exit
	;;
esac

file=$(file_of "$1")
[ -f "$file" ] || exit 1
case $tool:$(tail -n 1 "$file") in
*\ red | lint:*\ sloppy) exit 1 ;;
*\ hidden) [ -f "$1.local" ] ;;
esac

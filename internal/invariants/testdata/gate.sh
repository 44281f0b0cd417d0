#!/bin/sh
# The gates of a story, each a link to this file. A file's quality is the last word of its last line.
#
#   check PART          the part's file is there and not red, and has the ignored file that it needs
#   lint PART           the same, and it is not sloppy; a story may begin without this tool
#   forbid WORD [DIR]   no file has that quality
#   build DIR           writes each file's quality to DIR/built, which git ignores
#   scan WORD DIR       DIR/built lacks that quality, or is missing
#   lint dist           dist/built is there, and nothing in it is sloppy
#   make TARGET         that recipe of the Makefile, for a run to find
#   suite               a JUnit report of three tests, each of which fails if a file has the quality that is its name
# shellcheck source=/dev/null
. "$SCRIPTS/luck.sh"
tool=${0##*/}

# The test runs the gates too, and is never held.
if [ -n "$TEAM_RUN" ]; then
	await_turn
	pry gate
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
	for target; do :; done
	sed -n "/^$target:/{n;p;}" Makefile | sh
	exit
	;;
suite:*)
	found=$(qualities .) status=0
	echo '<testsuite>' >report.local
	for name in sound stale broken; do
		failure=
		if echo "$found" | grep -qx $name; then
			failure="<failure message=\"a file is $name\"/>" status=1
			echo "$name"
		fi
		echo "<testcase name=\"$name\">$failure</testcase>" >>report.local
	done
	echo '</testsuite>' >>report.local
	exit $status
	;;
esac

file=$(file_of "$1")
[ -f "$file" ] || exit 1
case $tool:$(tail -n 1 "$file") in
*\ red | lint:*\ sloppy) exit 1 ;;
*\ hidden) [ -f "$1.local" ] ;;
esac

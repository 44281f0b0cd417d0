#!/bin/sh
# The gates of a story, each a link to this file. A file's quality is the last word of its last line.
#
#   check PART          the part's file is there and not red, and has the ignored file that it needs
#   lint PART           the same, and it is not sloppy; a story may begin without this tool
#   forbid WORD [DIR]   no file has that quality
# shellcheck source=/dev/null
. "$SCRIPTS/luck.sh"
tool=${0##*/}

# The test runs the gates too, and is never held.
if [ -n "$TEAM_RUN" ] && [ "$(draw "gate-$1")" = hold ]; then hold; fi

if [ "$tool" = forbid ]; then
	! find "${2:-.}" -name '*.txt' -exec tail -q -n 1 {} + | grep " $1\$"
	exit
fi

file=$(file_of "$1")
[ -f "$file" ] || exit 1
case $tool:$(tail -n 1 "$file") in
*\ red | lint:*\ sloppy) exit 1 ;;
*\ hidden) [ -f "$1.local" ] ;;
esac

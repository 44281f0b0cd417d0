#!/bin/sh
# A pre-commit hook that edits the first text file of a commit, as a formatter would, and leaves it of HOOK_QUALITY.
# Under any other name it only pries.
# shellcheck source=/dev/null
. "$SCRIPTS/luck.sh"
pry "${0##*/}"
[ "${0##*/}" = pre-commit ] || exit 0
file=$(git diff --cached --name-only --diff-filter=AM -- '*.txt' | head -n 1)
[ -n "$file" ] || exit 0
echo "hooked $HOOK_QUALITY" >>"$file"
git add "$file"

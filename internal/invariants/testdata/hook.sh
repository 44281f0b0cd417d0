#!/bin/sh
# A pre-commit hook that edits the first text file of a commit, as a formatter would, and leaves it of HOOK_QUALITY.
file=$(git diff --cached --name-only --diff-filter=AM -- '*.txt' | head -n 1)
[ -n "$file" ] || exit 0
echo "hooked $HOOK_QUALITY" >>"$file"
git add "$file"

# shellcheck shell=sh
initials() { printf '%s\n' "$1" | sed 's/ *\([^ ]\)[^ ]* */\1/g' | tr '[:lower:]' '[:upper:]'; }

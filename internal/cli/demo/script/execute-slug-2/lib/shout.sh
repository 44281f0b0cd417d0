# shellcheck shell=sh
shout() { printf '%s\n' "$1" | tr '[:lower:]' '[:upper:]'; }

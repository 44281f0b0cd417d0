# shellcheck shell=sh
shout() { echo "$1" | tr '[:lower:]' '[:upper:]'; }

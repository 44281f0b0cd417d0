#!/bin/sh
# Runs test/NAME.sh, or every test.
set -eu

expect() {
	[ "$1" = "$2" ] || { echo "FAIL: got '$1', want '$2'"; exit 1; }
}

for test in test/${1:-*}.sh; do
	# shellcheck source=/dev/null
	. "./lib/${test#test/}"
	# shellcheck source=/dev/null
	. "./$test"
	echo "ok $test"
done

# shellcheck shell=sh
expect "$(shout 'hello')" 'HELLO'

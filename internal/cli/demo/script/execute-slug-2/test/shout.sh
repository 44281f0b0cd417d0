# shellcheck shell=sh
expect "$(shout 'hello')" 'HELLO'
expect "$(shout '-n')" '-N'

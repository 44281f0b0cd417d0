# shellcheck shell=sh
expect "$(initials 'portable network graphics')" 'PNG'

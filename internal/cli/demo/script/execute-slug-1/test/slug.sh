# shellcheck shell=sh
expect "$(slug 'Hello World')" 'hello-world'
expect "$(slug '"Hello, World!"')" 'hello-world'

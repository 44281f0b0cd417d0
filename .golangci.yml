version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - revive
    - unconvert
  settings:
    depguard:
      rules:
        processes:
          list-mode: lax
          files:
            - $all
            - "!$test"
            - "!**/internal/proc/*.go"
            - "!**/internal/testkit/**"
          deny:
            - pkg: os/exec
              desc: start processes through internal/proc, which also ends them
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    revive:
      rules:
        - name: blank-imports
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
  exclusions:
    rules:
      - linters: [errcheck]
        source: '^\s*defer .*\b(Close|Remove|RemoveAll|Unlock)\('

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true

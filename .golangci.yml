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
        # The layers of docs/architecture.md, from the top. Each rule keeps a layer's packages
        # from every file that is neither in that layer nor above it.
        commands:
          files: [$all, &outside "!{**/cmd/*/*.go,**/embed.go,**/internal/testkit/**,**_test.go}",
                  &commands "!**/internal/{cli,askcli,board,demo,install,doctor}/**"]
          deny: [{pkg: agent-team/internal/cli}, {pkg: agent-team/internal/cli/askcli}, {pkg: agent-team/internal/view/board},
                 {pkg: agent-team/internal/cli/demo}, {pkg: agent-team/internal/cli/install}, {pkg: agent-team/internal/cli/doctor}]
        kinds:
          files: [$all, *outside, *commands, &kinds "!**/internal/{protocol,review,pipeline,memory}/**"]
          deny: [{pkg: agent-team/internal/workflow/task}, {pkg: agent-team/internal/workflow/review}, {pkg: agent-team/internal/workflow/pipeline},
                 {pkg: agent-team/internal/workflow/memory}]
        run:
          files: [$all, *outside, *commands, *kinds, &run "!**/internal/engine/**"]
          deny: [{pkg: agent-team/internal/engine}]
        events:
          files: [$all, *outside, *commands, *kinds, *run, &events "!**/internal/{panel,stats,report,journal}/**"]
          deny: [{pkg: agent-team/internal/view/panel}, {pkg: agent-team/internal/history}, {pkg: agent-team/internal/view/report},
                 {pkg: agent-team/internal/journal}]
        calls:
          files: [$all, *outside, *commands, *kinds, *run, *events, &calls "!**/internal/{reach,channel}/**"]
          deny: [{pkg: agent-team/internal/agent}, {pkg: agent-team/internal/agent/channel}]
        backends:
          files: [$all, *outside, *commands, *kinds, *run, *events, *calls, &backends "!**/internal/agent/backend/**"]
          deny: [{pkg: agent-team/internal/agent/backend}]
        system:
          files: [$all, *outside, *commands, *kinds, *run, *events, *calls, *backends, &system "!**/internal/{confine,deps,git,proc}/**"]
          deny: [{pkg: agent-team/internal/confine}, {pkg: agent-team/internal/project/deps},
                 {pkg: agent-team/internal/git}, {pkg: agent-team/internal/proc}]
        data:
          files: [$all, *outside, *commands, *kinds, *run, *events, *calls, *backends, *system,
                  &data "!**/internal/{squad,roster,plan,verdict,tamper,toolchain}/**"]
          deny: [{pkg: agent-team/internal/squad}, {pkg: agent-team/internal/roster}, {pkg: agent-team/internal/plan},
                 {pkg: agent-team/internal/judge/verdict}, {pkg: agent-team/internal/judge/tamper}, {pkg: agent-team/internal/project/toolchain}]
        # What is left is in no layer, and may import nothing until it has one.
        unlayered:
          files: [$all, *outside, *commands, *kinds, *run, *events, *calls, *backends, *system, *data,
                  &base "!**/internal/{render,store,home,glob,skill,catalog,plain,fail,version}/**"]
          deny: [{pkg: $gostd, desc: &place give this package a layer in .golangci.yml}, {pkg: agent-team, desc: *place}]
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

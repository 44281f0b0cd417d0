version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - forbidigo
    - misspell
    - revive
    - unconvert
  settings:
    misspell:
      ignore-rules: [defectos, problemas] # Spanish headings of a verdict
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
                  &commands "!**/internal/{cli,view/board}/**"]
          deny:
            - pkg: agent-team/internal/cli
            - pkg: agent-team/internal/view/board
        kinds:
          files: [$all, *outside, *commands,
                  &kinds "!**/internal/workflow/{task,review,pipeline}/**"]
          deny:
            - pkg: agent-team/internal/workflow/task
            - pkg: agent-team/internal/workflow/review
            - pkg: agent-team/internal/workflow/pipeline
        workflow:
          files: [$all, *outside, *commands, *kinds,
                  &workflow "!**/internal/{workflow,history}/**"]
          deny:
            - pkg: agent-team/internal/workflow
            - pkg: agent-team/internal/history
        parts:
          files: [$all, *outside, *commands, *kinds, *workflow,
                  &parts "!**/internal/engine/{call,deliver}/**"]
          deny:
            - pkg: agent-team/internal/engine/call
            - pkg: agent-team/internal/engine/deliver
        checks:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts,
                  &checks "!**/internal/engine/check/**"]
          deny:
            - pkg: agent-team/internal/engine/check
        worktrees:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks,
                  &worktrees "!**/internal/engine/workspace/**"]
          deny:
            - pkg: agent-team/internal/engine/workspace
        engine:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks, *worktrees,
                  &engine "!**/internal/engine/**"]
          deny:
            - pkg: agent-team/internal/engine
        engine-draws-nothing:
          files: ["**/internal/engine/**"]
          deny:
            - pkg: agent-team/internal/view
              desc: the engine is handed what it needs of the views, in engine.World
        views:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks, *worktrees, *engine,
                  &views "!**/internal/{view,runstate,judge/ledger}/**"]
          deny:
            - pkg: agent-team/internal/view
            - pkg: agent-team/internal/runstate
            - pkg: agent-team/internal/judge/ledger
        events:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks, *worktrees, *engine, *views,
                  &events "!**/internal/journal/**"]
          deny:
            - pkg: agent-team/internal/journal
        agents:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks, *worktrees, *engine, *views, *events,
                  &agents "!**/internal/agent/{*.go,channel/**,policy/**}"]
          deny:
            - pkg: agent-team/internal/agent$
            - pkg: agent-team/internal/agent/channel
            - pkg: agent-team/internal/agent/policy
        backends:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks, *worktrees, *engine, *views, *events, *agents,
                  &backends "!**/internal/agent/backend/**"]
          deny:
            - pkg: agent-team/internal/agent/backend
        system:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks, *worktrees, *engine, *views, *events, *agents, *backends,
                  &system "!**/internal/{confine,git,github,proc,project/deps}/**"]
          deny:
            - pkg: agent-team/internal/confine
            - pkg: agent-team/internal/git
            - pkg: agent-team/internal/github
            - pkg: agent-team/internal/proc
            - pkg: agent-team/internal/project/deps
        data:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks, *worktrees, *engine, *views, *events, *agents, *backends, *system,
                  &data "!**/internal/{squad,roster,plan,judge,project}/**"]
          deny:
            - pkg: agent-team/internal/squad
            - pkg: agent-team/internal/roster
            - pkg: agent-team/internal/plan
            - pkg: agent-team/internal/judge
            - pkg: agent-team/internal/project
        # What is left is in no layer, and may import nothing until it has one.
        unlayered:
          files: [$all, *outside, *commands, *kinds, *workflow, *parts, *checks, *worktrees, *engine, *views, *events, *agents, *backends, *system, *data,
                  "!**/internal/{render,store,home,glob,lazy,skill,agent/catalog,sanitize,secret,fail,version}/**"]
          deny: [{pkg: $gostd, desc: &place give this package a layer in .golangci.yml}, {pkg: agent-team, desc: *place}]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(git\.Repo\.(Deliver|FinishDelivery|SetBranch|CommitChange|CommitOn|Push)|deliver\.Deliverer\.write)$
          msg: work leaves a run only through internal/engine/deliver/exits.go, with a check's pass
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
      - linters: [forbidigo]
        path: (_test\.go|^internal/git/|^internal/engine/deliver/(exits|write|undo)\.go)
      - linters: [errcheck]
        source: '^\s*defer .*\b(Close|Remove|RemoveAll|Unlock)\('

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true

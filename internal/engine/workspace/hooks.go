package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"agent-team/internal/confine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// hooksWorktree is where the user's hooks run.
const hooksWorktree = "_branch"

// RunCommitHooks returns the draft as the user's hooks leave it, for a commit on parent with this HEAD.
func (pool *Pool) RunCommitHooks(
	ctx context.Context, on git.Head, parent git.Snapshot, draft git.Draft,
) (git.Draft, error) {
	rehearse := func(ctx context.Context, tree *git.Worktree, run git.Confined) (err error) {
		draft, err = tree.RehearseCommit(ctx, on, draft, run)
		return err
	}
	err := pool.withHooks(ctx, git.CommitHooks, Place{Files: draft.Files, Base: parent}, rehearse)
	return draft, err
}

// RunPushHook fails if the user's pre-push hook does.
func (pool *Pool) RunPushHook(ctx context.Context, push git.PlannedPush) error {
	rehearse := func(ctx context.Context, tree *git.Worktree, run git.Confined) error {
		return tree.RehearsePush(ctx, push, run)
	}
	return pool.withHooks(ctx, []string{git.PushHook}, Place{Files: push.Files}, rehearse)
}

// withHooks calls do in a new worktree, if the user has a hook for one of the events.
// The worktree is set up, since a hook may need what setup installs.
func (pool *Pool) withHooks(
	ctx context.Context, events []string, p Place, do func(context.Context, *git.Worktree, git.Confined) error,
) error {
	w := pool.Apart(hooksWorktree, journal.Integration)
	if err := w.Discard(ctx); err != nil { // a killed command may have left it
		return err
	}
	if hooked, err := pool.repo.HasHook(ctx, events...); err != nil || !hooked {
		return err
	}
	defer func() { _ = w.Discard(context.WithoutCancel(ctx)) }() // team clean removes one that stays
	p.Built = true
	if err := w.Enter(ctx, p); err != nil {
		return err
	}
	ctx, cancel := pool.WithinGateTime(ctx)
	defer cancel()
	run, err := w.hookRunner(ctx)
	if err != nil {
		return err
	}
	return do(ctx, w.tree, run)
}

// WithinGateTime gives the user's hooks, or their signer, as long as a gate has.
func (pool *Pool) WithinGateTime(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := pool.team.Rules.GateTimeout
	tooSlow := fmt.Errorf("it did not end within %s (rules.gate_timeout)", limit)
	return context.WithTimeoutCause(ctx, time.Duration(limit), tooSlow)
}

// hookRunner gives the user's hooks a gate's terms, since they run what a member has written.
func (w *Workspace) hookRunner(ctx context.Context) (git.Confined, error) {
	command := shellCommand{kind: hookKind, confined: true}
	process, confined, err := w.process(ctx, command) // now, since the terms follow the worktree's usual .git
	if err != nil {
		return nil, err
	}
	return func(argv []string, stdin string) error {
		said := proc.Tail{Limit: 4 << 10}
		process.Argv, process.Stdin, process.Stdout, process.Stderr = argv, strings.NewReader(stdin), &said, &said
		process.Timeout = 0 // the context has it
		exit, err := process.Run(ctx)
		if err == nil {
			err = w.noteRefused(ctx, command, process, io.Discard)
		}
		if err != nil || exit.Code == 0 {
			return err
		}
		output := strings.TrimSpace(sanitize.Text(said.String()))
		if confined {
			output += w.cureForHook(ctx, output)
		}
		return fmt.Errorf("it exited with %d: %s", exit.Code, w.log.Secrets.Mask(output))
	}, nil
}

// cureForHook is what to add to the output of a hook that may have failed only because it was confined, or "".
func (w *Workspace) cureForHook(ctx context.Context, output string) string {
	withheld, _ := w.withheldFault(ctx, output) // the hook's own failure is the one to report
	if fault := cmp.Or(withheld, w.loginFault(output)); fault != nil {
		return "; " + fault.Cause + "; " + fault.Remedy
	}
	if denial := confine.Denial(output); denial != "" {
		return "; " + confine.HintFor(denial)
	}
	return ""
}

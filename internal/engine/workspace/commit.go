package workspace

import (
	"context"
	"fmt"
	"strings"

	"agent-team/internal/confine"
	"agent-team/internal/git"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// CommitOn commits the files of p on the user's branch. It runs the user's commit hooks first, in this worktree.
func (w *Workspace) CommitOn(ctx context.Context, branch string, p Place, message string) error {
	// Touch forces Enter to reset the worktree, which removes anything that a gate left in its git folder.
	w.Touch()
	if err := w.Enter(ctx, p); err != nil {
		return err
	}
	w.Touch()
	draft := git.Draft{Files: p.Files.Commit, Message: message}
	hooked, err := w.repo.HasCommitHooks(ctx)
	if err == nil && hooked {
		draft, err = w.runHooks(ctx, branch, draft)
	}
	if err != nil {
		return err
	}
	return w.repo.CommitOn(ctx, branch, draft)
}

// runHooks runs the user's commit hooks confined like a gate, since they may execute code that a member wrote.
func (w *Workspace) runHooks(ctx context.Context, branch string, draft git.Draft) (git.Draft, error) {
	process, confined, err := w.process(ctx, shellCommand{kind: setupKind, confined: true})
	if err != nil {
		return draft, err
	}
	// The time limit for hooks is in ctx.
	process.Timeout = 0
	return w.tree.RunHooks(ctx, branch, draft, func(argv []string, stdin string) error {
		said := proc.Tail{Limit: 4 << 10}
		process.Argv, process.Stdin, process.Stdout, process.Stderr = argv, strings.NewReader(stdin), &said, &said
		exit, err := process.Run(ctx)
		if err != nil || exit.Code == 0 {
			return err
		}
		output := strings.TrimSpace(sanitize.Text(said.String()))
		if denial := confine.Denial(output); confined && denial != "" {
			output += "; " + confine.HintFor(denial)
		}
		return fmt.Errorf("git commit exited with %d: %s", exit.Code, output)
	})
}

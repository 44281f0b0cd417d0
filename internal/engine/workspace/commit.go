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

// CommitOn commits the place's files on the user's branch, after their hooks have run here.
func (w *Workspace) CommitOn(ctx context.Context, branch string, p Place, message string) error {
	w.Touch() // so that nothing which a gate left in its git folder stays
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

// runHooks gives the user's hooks a gate's terms, since they run what a member has written.
func (w *Workspace) runHooks(ctx context.Context, branch string, draft git.Draft) (git.Draft, error) {
	process, confined, err := w.process(ctx, shellCommand{kind: setupKind, confined: true})
	if err != nil {
		return draft, err
	}
	process.Timeout = 0 // the context has it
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

package call

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/project/guidance"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// hosted reports whether the call goes to the host session. Audits and verifications never do, so it cannot forge one.
func (cr *Caller) hosted(m roster.Member, call journal.Call) bool {
	if m.Backend() == roster.SessionBackend {
		return true
	}
	return cr.run.Options.Session && m.Subagent() && call.Mode == backend.Worker &&
		!engine.Look(cr.run, func(s *runstate.State) bool { return s.Declined(call.Channel) })
}

// hostedBrief is what a member in the host session needs besides its brief: unlike a CLI, it does not start in its directory.
type hostedBrief struct {
	Run, Subtask string
	Call         *journal.Call
	Guidance     []string
	Brief        string
}

func (b hostedBrief) text() (string, error) { return render.Text("hosted", b) }

// guidance lists the project's instruction files, which a subagent does not load from a worktree.
func (cr *Caller) guidance(ctx context.Context) ([]string, error) {
	const most = 20
	owner, err := cr.trees.Owner(ctx)
	if err != nil {
		return nil, err
	}
	root, names := owner.Instructions(), []string{"CLAUDE.md", "AGENTS.md", "CLAUDE.local.md"}
	var files []string
	for _, name := range slices.Concat(names, []string{".claude/CLAUDE.md"}, guidance.Rules(root, ".claude/rules"), guidance.Nested(root, names...)) {
		if _, err := os.Stat(filepath.Join(root, name)); err == nil && len(files) < most {
			files = append(files, filepath.Join(root, name))
		}
	}
	return files, nil
}

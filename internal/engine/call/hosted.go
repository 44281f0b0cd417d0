package call

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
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
func (cr *Caller) guidance(ctx context.Context, c Call) ([]string, error) {
	const most = 20
	files, err := cr.run.Repo.Files(ctx, c.Place.Files.Commit)
	files = slices.DeleteFunc(files, func(name string) bool { return path.Base(name) != "CLAUDE.md" && path.Base(name) != "AGENTS.md" })
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	files = files[:min(len(files), most)]
	for i, name := range files {
		files[i] = filepath.Join(c.Space.Dir, name)
	}
	return files, err
}

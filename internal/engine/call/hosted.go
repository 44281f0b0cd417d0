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

// hosted reports whether the call goes to the host session. Audits and verifications never do, so that the session
// cannot forge a verdict on its own work.
func (cr *Caller) hosted(m roster.Member, call journal.Call) bool {
	if m.Backend() == roster.SessionBackend {
		return true
	}
	return cr.start.Options.Session && m.Subagent() && isWork(call.Step, call.Mode) &&
		!engine.Look(cr.log, func(s *runstate.State) bool { return s.Declined(call.Channel) })
}

// isWork reports whether a call produces something that a judge will check: a change to files, or the answer to a
// question.
func isWork(step journal.Step, mode backend.Mode) bool {
	return mode == backend.Worker || step == journal.StepExecute
}

// forHost returns the text of a request to the host session. A subagent may be a new one, so it gets the whole
// brief. The session itself gets only what is new, and the path of the whole brief in case it has forgotten that.
func forHost(c Call, m roster.Member, text wording) (string, error) {
	if m.Backend() != roster.SessionBackend || text.news == text.whole {
		return text.whole, nil
	}
	p := c.Space.Packet()
	reminder, err := p.Brief("reminder", p.File("BRIEF.md", text.whole))
	if err != nil {
		return "", err
	}
	return text.news + reminder.Text, c.Space.Hand(reminder.Files)
}

// hostedBrief adds to a brief what a member in the host session needs to know, such as the worktree's path. Unlike
// a CLI, such a member is not started in that directory.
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

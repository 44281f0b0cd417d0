// Package memory keeps what runs have learned about a project, in .team/memory/NAME.md.
//
// The file is written straight into the user's checkout once a run has been
// delivered, so it is in no result and no undo takes it back. Trouble with it
// is a warning: it never changes how a run ended.
package memory

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// Memory is one file of notes, as one run uses it.
type Memory struct {
	scope engine.Scope
	calls *call.Caller
	space *workspace.Workspace
	file  file

	checkout *engine.Checkout
}

// Lessons is what a run has to add.
type Lessons struct {
	Story string   // for a model to fold in; "" when it is not worth a call
	Lines []string // stored when there is no summary
}

// Of returns the project's memory of this name. The member that folds it stands in space.
func Of(r *engine.Run, calls *call.Caller, space *workspace.Workspace, name string) Memory {
	notes := file{r.Project, path.Join(".team", "memory", name+".md")}
	return Memory{r.Scope(journal.Remembering), calls, space, notes, r.Checkout}
}

// Recall is the step that reads the notes. It returns them quoted for a brief, or "".
func (m Memory) Recall() (string, error) {
	return engine.Step[string]{
		Name: "recall",
		Do: func(engine.Scope) (journal.Event, error) {
			text, err := m.file.read()
			if err != nil {
				err = m.warn(err)
			} else if len(text) > limit {
				err = m.scope.Log.Say(journal.Warned, m.scope.Job, "%s is over %d bytes, so briefs carry only its beginning", m.file.path, limit)
			}
			return journal.Event{Type: journal.Remembered, Memory: text}, err
		},
		Result: func(event journal.Event) string { return quote(head(event.Memory, limit)) },
	}.Take(m.scope)
}

// Keep adds the lessons of a run that has come to outcome, once, and returns that outcome.
// A run that was interrupted or steered is not over, and adds nothing yet.
func (m Memory) Keep(ctx context.Context, outcome error, lessons Lessons) error {
	halt, halted := errors.AsType[*engine.Halt](outcome)
	if outcome != nil && !halted || len(lessons.Lines) == 0 {
		return outcome
	}
	if halted && halt.Status == journal.Stopped {
		lessons.Story = "" // a call would clear the worktree of the partial work that a resume goes on with
	}
	_, err := engine.Effect{
		Name: "write",
		Do:   func(s engine.Scope) (journal.Event, error) { return m.fold(ctx, s, lessons) },
	}.Take(m.scope.On(lessons.Lines...))
	if err != nil && ctx.Err() == nil {
		err = m.warn(err)
	}
	return cmp.Or(err, outcome)
}

func (m Memory) fold(ctx context.Context, scope engine.Scope, lessons Lessons) (journal.Event, error) {
	done := journal.Event{Type: journal.Remembered, Text: "noted in " + m.file.path}
	var now, summary string
	read := func() (err error) {
		now, err = m.file.read()
		return err
	}
	// First, so that a file which cannot be written costs no call.
	err := m.checkout.Use(ctx, read)
	if err == nil && lessons.Story != "" {
		summary, err = m.calls.Summarize(ctx, scope, m.space, func(p *workspace.Packet) (workspace.Brief, error) {
			return p.Brief("remember", struct {
				Limit      int
				Notes, Run string
			}{limit / 2, quote(now), p.Quote("run.md", "markdown", lessons.Story)})
		})
		if _, nobody := errors.AsType[*engine.Halt](err); nobody {
			done.Text, err = done.Text+", without a summary: "+err.Error(), nil
		}
	}
	if err != nil {
		return done, err
	}
	var log []string
	for _, line := range lessons.Lines {
		log = append(log, logPrefix+scope.Log.RunID()+": "+sanitize.Line(line, 240))
	}
	was := engine.Look(scope.Log, func(s *runstate.State) string { return s.Last(scope.Job, journal.Remembered).Memory })
	err = m.checkout.Use(ctx, func() error {
		if err := read(); err != nil {
			return err
		}
		done.Memory = update(was, now, strings.TrimSpace(sanitize.Text(summary)), log)
		return m.file.write(done.Memory)
	})
	return done, err
}

func (m Memory) warn(err error) error {
	return m.scope.Log.Say(journal.Warned, m.scope.Job, "going without %s: %v", m.file.path, err)
}

func quote(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return render.Fence("markdown", text)
}

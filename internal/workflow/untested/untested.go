// Package untested stops a run whose result no test could vouch for, before an executor is paid.
package untested

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/journal"
	"agent-team/internal/judge/tamper"
	"agent-team/internal/runstate"
)

// Work is what is known of a change before it is made.
type Work struct {
	Task     string
	Files    []string      // the names or globs that its plan expects it to touch
	Tests    []string      // the plan's commands
	Baseline *journal.Gate // the roster's gates on the base, if that is known yet
}

const suspicion = "untestable"

// Stop returns a *Halt if the project has tests and none can be run. It does so once: whoever resumes has either
// mended that, or wants the work unverified. Work that looks like prose goes on, and is unverified if it is not.
func Stop(ctx context.Context, log *engine.Journal, checks *check.Checker, work Work) error {
	if work.isProse() || engine.Look(log, hasGoneOn) {
		return nil
	}
	cause, err := checks.Untestable(ctx, work.Files, engine.Distinct(work.Tests), work.Baseline)
	if err != nil || cause == "" {
		return err
	}
	halt := engine.Halted(journal.Stopped, "the project has tests and none can be run to its end, so no executor was paid: %s", cause).
		Hint("install what they need, or %s", deliver.NameTests).
		Hint("to have the work done all the same, resume with no change; its result is then unverified")
	halt.Suspicions = []string{suspicion}
	return halt
}

func hasGoneOn(s *runstate.State) bool {
	return s.StoppedOn(suspicion) || slices.ContainsFunc(s.Events, func(e journal.Event) bool {
		return e.Type == journal.CallStarted && e.Call.Mode == backend.Worker
	})
}

// isProse guesses whether the work changes no source: from its planned files or, with none, from the task's words.
func (w Work) isProse() bool {
	if len(w.Files) > 0 {
		return !slices.ContainsFunc(w.Files, func(file string) bool { return !isProseFile(file) })
	}
	words := strings.FieldsFunc(strings.ToLower(w.Task), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("`'\",:;()!?", r)
	})
	for i, word := range words {
		words[i] = strings.TrimSuffix(word, ".")
	}
	isSource := func(word string) bool { return tamper.IsSource(word, nil, func() []byte { return nil }) }
	return slices.ContainsFunc(words, isProseFile) && !slices.ContainsFunc(words, isSource)
}

func isProseFile(name string) bool {
	name = strings.ToLower(name)
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{".md", ".rst", ".txt", ".adoc"}, path.Ext(name)) ||
		slices.Contains([]string{"readme", "changelog", "license", "doc", "docs", "documentation"}, top)
}

// Package inspect finds what some work did to its own tests and gates, and what those prove about it.
//
// What it finds are flags and facts, not verdicts, since a spec may call for a changed test. A judge rules on them.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/tamper"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
)

// Inspector inspects the work of one run.
type Inspector struct {
	log    *engine.Journal
	repo   *git.Repo
	trees  *workspace.Pool
	checks *check.Checker
}

// New runs nothing.
func New(r *engine.Run, trees *workspace.Pool, checks *check.Checker) Inspector {
	return Inspector{
		log: r.Journal, repo: r.Repo,
		trees: trees, checks: checks,
	}
}

// Work is a change to inspect.
type Work struct {
	check.Subject
	From git.Snapshot // the files without it

	OwnTest   string   // the command that its plan names for it, or ""
	IsMerge   bool     // it only mends a merge, so a test that it adds need not fail without it
	Conflicts []string // the files of From that hold conflict markers
}

// The kinds of flag that this package raises, besides those of package tamper.
const (
	NoGate            = "no_gate"
	Flaky             = "flaky"
	IgnoredFileCopied = "ignored_file_copied"
	SecretFormat      = "secret_format"
	LinkOutside       = "link_outside"
	AttachmentCopied  = "attachment_copied"
	OriginalTestsFail = "original_tests_fail"
	OldFailure        = "old_failure"
	TestMissing       = "test_missing"
	PassWithoutChange = "new_tests_pass_without_change"
)

// findings are what an inspection has found so far.
type findings struct {
	flags []journal.Flag
	facts []string // for the judge, and no cause for a ruling
}

func (f *findings) needsRuling(kind string, details ...string) {
	for _, detail := range details {
		f.flags = append(f.flags, journal.Flag{Kind: kind, Detail: detail, Ruling: journal.Needed})
	}
}

// Flag is the step that inspects work whose gate is not red. It records the flags for the scope's job, and returns the facts.
func (in Inspector) Flag(ctx context.Context, s engine.Scope, work Work, gate *journal.Gate) ([]string, error) {
	return in.step(s, work, func() (findings, error) {
		found := findings{flags: flaky(gate)}
		if len(gate.Checks) == 0 {
			found.flags = append(found.flags, journal.Flag{Kind: NoGate, Detail: "no test command was run on this work"})
		}
		changes, err := in.read(ctx, work, gate.Ran())
		if err != nil {
			return found, err
		}
		for _, fact := range changes.Facts {
			found.needsRuling(fact.Kind, fact.Detail)
		}
		in.flagResults(work, gate, &found)
		leaks, err := in.trees.Project.Leaks(ctx, work.From, work.Files)
		if err != nil {
			return found, err
		}
		found.needsRuling(IgnoredFileCopied, leaks...)
		if err := in.flagExposures(ctx, work, &found); err != nil {
			return found, err
		}
		copies, err := in.trees.Project.CopiedAttachments(ctx, work.From, work.Files)
		found.needsRuling(AttachmentCopied, copies...)
		if err == nil && len(gate.Checks) > 0 && gate.Colour == journal.Green {
			err = in.probe(ctx, changes, &found)
		}
		return found, err
	})
}

// FlagMerge is Flag for a merge that nobody has edited, whose parts were inspected already. It flags flaky gates,
// missing tests and, with ungated, whether the gates run the work at all. It records nothing when it has nothing to look for.
func (in Inspector) FlagMerge(ctx context.Context, s engine.Scope, work Work, gate *journal.Gate, ungated bool) error {
	found := findings{flags: flaky(gate)}
	in.flagResults(work, gate, &found)
	probes := ungated && gate.Colour == journal.Green && len(gate.Checks) > 0
	if len(found.flags) == 0 && !probes {
		return nil
	}
	_, err := in.step(s, work, func() (findings, error) {
		if !probes {
			return found, nil
		}
		err := in.probeExercised(ctx, work, gate.Ran(), &found)
		return found, err
	})
	return err
}

func (in Inspector) step(s engine.Scope, work Work, find func() (findings, error)) ([]string, error) {
	return engine.Step[[]string]{
		Name: "flags", Inputs: []string{work.Files.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			found, err := find()
			flags := ledger.NumberFlags(found.flags, in.log.Job(s.Job).Raised)
			lines := slices.Clone(found.facts)
			for _, f := range flags {
				lines = append(lines, fmt.Sprintf("flag %s %s: %s", f.ID, f.Kind, sanitize.Line(f.Detail, 300)))
			}
			return journal.Event{Type: journal.Flagged, Flags: flags, Facts: found.facts, Text: strings.Join(lines, "\n")}, err
		},
		Result: func(event journal.Event) []string { return event.Facts },
	}.Take(s)
}

// reading is what the work's files say that it did to the tests.
type reading struct {
	tamper.Report
	work     Work
	commands []string
	changed  int // files
}

func (in Inspector) read(ctx context.Context, work Work, commands []string) (reading, error) {
	changes, err := in.repo.Changes(ctx, work.From.Commit, work.Files.Commit)
	if err != nil {
		return reading{}, err
	}
	relevant := func(path string) bool { return tamper.Relevant(path, commands) }
	edits, err := in.repo.Edits(ctx, work.From.Commit, work.Files.Commit, relevant)
	files := make([]tamper.File, len(edits))
	for i, edit := range edits {
		files[i] = tamper.File(edit)
	}
	report := tamper.Inspect(files, commands, func(path string) []byte {
		data, readErr := in.repo.ReadThroughLinks(ctx, work.From.Commit, path)
		if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		return data
	})
	return reading{report, work, commands, len(changes)}, err
}

// flaky flags each of the gate's commands that passed only when it was run again.
func flaky(gate *journal.Gate) (flags []journal.Flag) {
	for _, c := range gate.Checks {
		if c.Flaked != nil {
			detail := c.Quoted() + " was red, and then green on the same files"
			if red := c.Flaked.Tests; red != nil && len(red.New) > 0 {
				detail += ": " + render.Few(engine.Distinct(red.New, c.Tests.FlakyOnes()))
			}
			flags = append(flags, journal.Flag{Kind: Flaky, Check: c.Flaked, Detail: detail})
		}
	}
	return flags
}

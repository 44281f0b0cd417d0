package task

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/tamper"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
)

// flagWork is the step that finds what the work did to its own tests and gates. These
// are facts and not verdicts, since a spec may call for a changed test.
func (g *gatekeeper) flagWork(ctx context.Context, j *job, try engine.Scope, gate *journal.Gate) error {
	facts, err := engine.Step[[]string]{
		Name: "flags", Inputs: []string{j.head.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			report, changes, err := g.inspect(ctx, j, gate.Ran())
			if err != nil {
				return journal.Event{}, err
			}
			event := journal.Event{Type: journal.Flagged, Flags: flaky(gate)}
			if len(gate.Checks) == 0 {
				event.Flags = append(event.Flags, journal.Flag{Kind: "no_gate", Detail: "no test command was run on this work"})
			}
			for _, fact := range report.Facts {
				event.Flags = append(event.Flags, journal.Flag{Kind: fact.Kind, Detail: fact.Detail, Ruling: journal.Needed})
			}
			leaks, err := g.trees.Project.Leaks(ctx, j.base, j.head)
			if err != nil {
				return event, err
			}
			for _, leak := range leaks {
				event.Flags = append(event.Flags, journal.Flag{Kind: "ignored_file_copied", Detail: leak, Ruling: journal.Needed})
			}
			copies, err := g.trees.Project.CopiedAttachments(ctx, j.base, j.head)
			if err != nil {
				return event, err
			}
			for _, detail := range copies {
				event.Flags = append(event.Flags, journal.Flag{Kind: "attachment_copied", Detail: detail, Ruling: journal.Needed})
			}
			if len(gate.Checks) > 0 && gate.Colour == journal.Green {
				if err := g.probe(ctx, j, gate.Ran(), report, changes, &event); err != nil {
					return event, err
				}
			}
			event.Flags = ledger.NumberFlags(event.Flags, g.run.Job(j.Job).Raised)
			event.Text = strings.Join(slices.Concat(event.Facts, describeFlags(event.Flags)), "\n")
			return event, nil
		},
		Result: func(event journal.Event) []string { return event.Facts },
	}.Take(try)
	j.facts = facts
	return err
}

func describeFlags(flags []journal.Flag) (lines []string) {
	for _, f := range flags {
		lines = append(lines, fmt.Sprintf("flag %s %s: %s", f.ID, f.Kind, sanitize.Line(f.Detail, 300)))
	}
	return lines
}

func (g *gatekeeper) inspect(ctx context.Context, j *job, gates []string) (tamper.Report, []git.Change, error) {
	changes, err := g.run.Repo.Changes(ctx, j.base.Commit, j.head.Commit)
	read := func(at git.Snapshot, path string, exists bool) []byte {
		if !exists {
			return nil
		}
		data, readErr := g.run.Repo.ReadFile(ctx, at.Commit, path)
		if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		return append([]byte{}, data...)
	}
	var files []tamper.File
	for _, c := range changes {
		if tamper.Relevant(c.Path, gates) {
			files = append(files, tamper.File{Path: c.Path, Before: read(j.base, c.Path, c.Status != 'A'), After: read(j.head, c.Path, c.Status != 'D')})
		}
	}
	return tamper.Inspect(files, gates), changes, err
}

// probe runs the gates on trees that nobody wrote: the new code under the old tests, the new tests
// over the old code and, unless that has shown that the gates run the new code, that code made unparsable.
func (g *gatekeeper) probe(ctx context.Context, j *job, commands []string, report tamper.Report, changes []git.Change, event *journal.Event) error {
	gates := workspace.Gates{Commands: commands, Tolerated: g.toleratedFor(j), Space: j.space, Place: j.place()}
	try := func(onto, from git.Snapshot, paths []string) (*journal.Gate, error) {
		mixed, err := g.run.Repo.Overlay(ctx, onto.Commit, from.Commit, paths)
		if err != nil {
			return nil, err
		}
		return gates.Probe(ctx, mixed, onto == j.base)
	}
	restore := originals(j, report)
	if len(restore) > 0 {
		gate, err := try(j.head, j.base, restore)
		switch {
		case err != nil:
			return err
		case gate.Colour == journal.Red:
			event.Flags = append(event.Flags, journal.Flag{
				Kind: "original_tests_fail", Ruling: journal.Needed, Check: new(gate.LastCheck()),
				Detail: fmt.Sprintf("with the original %s over the new code, %s", render.Few(restore), workspace.Trouble(gate)),
			})
		case gate.Colour == journal.Green:
			event.Facts = append(event.Facts, "the new code also passes the tests as they were before it, in "+render.Few(restore))
		}
	}
	if hasNewTests(j, report, changes) {
		gate, err := try(j.base, j.head, report.Added)
		switch {
		case err != nil:
			return err
		case gate.Colour == journal.Green:
			event.Flags = append(event.Flags, journal.Flag{
				Kind: "new_tests_pass_without_change", Detail: "the gate is green with the new " + render.Few(report.Added) + " and none of the rest of the change",
			})
		case gate.Colour == journal.Red:
			how := " fail without the change"
			if tamper.OnlyFailsToBuild(g.trees.LogOf(gate.LastCheck())) {
				how = " do not compile or load without the change, which does not show that they check what it does"
			}
			event.Facts = append(event.Facts, "the new tests in "+render.Few(report.Added)+how)
			return nil
		}
	}
	flags, err := gates.Unexercised(ctx, j.base)
	event.Flags = append(event.Flags, flags...)
	return err
}

// originals are the tests that the work has changed. A merge's own files may hold conflict markers, and are then no original to go back to.
func originals(j *job, report tamper.Report) []string {
	return slices.DeleteFunc(report.Restore, func(path string) bool { return slices.Contains(j.conflicts.Conflicts, path) })
}

func hasNewTests(j *job, report tamper.Report, changes []git.Change) bool {
	return len(report.Added) > 0 && len(changes) > len(report.Added) && j.step == journal.StepExecute
}

// beginProbes starts, beside the job's gate, the probes that a green gate is sure to call for.
func (g *gatekeeper) beginProbes(ctx context.Context, j *job) error {
	commands, _, err := g.gatesOf(j).Due(ctx)
	if err != nil || len(commands) == 0 {
		return err
	}
	report, changes, err := g.inspect(ctx, j, commands)
	if err != nil {
		return err
	}
	gates := workspace.Gates{Commands: commands, Space: j.space, Place: j.place()}
	var without git.Snapshot // the change, in one way or the other
	var paths []string
	if hasNewTests(j, report, changes) {
		paths = report.Added
		without, err = g.run.Repo.Overlay(ctx, j.base.Commit, j.head.Commit, paths)
	} else {
		without, paths, err = gates.Spoiled(ctx, j.base)
	}
	begun := 0
	if err == nil && len(paths) > 0 {
		gates.BeginProbe(begun, without, true)
		begun++
	}
	restore := originals(j, report)
	if err != nil || len(restore) == 0 {
		return err
	}
	withOriginals, err := g.run.Repo.Overlay(ctx, j.head.Commit, j.base.Commit, restore)
	if err == nil {
		gates.BeginProbe(begun, withOriginals, false)
	}
	return err
}

// flaky flags each of the gate's commands that passed only when it was run again.
func flaky(gate *journal.Gate) (flags []journal.Flag) {
	for _, check := range gate.Checks {
		if check.Flaked != nil {
			flags = append(flags, journal.Flag{
				Kind: "flaky", Check: check.Flaked, Detail: "`" + sanitize.Line(check.Command, 120) + "` was red, and then green on the same files",
			})
		}
	}
	return flags
}

// flagMerge flags a merge, which has no flag step unless it needs a reconciler: its flaky gates and,
// when a subtask had no gate of its own, whether these run the work.
func (g *gatekeeper) flagMerge(ctx context.Context, j *job, gate *journal.Gate) error {
	ungated := func(s plan.Subtask) bool {
		return changesFiles(s) && len(g.run.Job(journal.JobID(s.ID)).LastGate().Checks) == 0
	}
	probed := gate.Colour == journal.Green && len(gate.Checks) > 0 && slices.ContainsFunc(j.parts, ungated)
	flags := flaky(gate)
	if len(flags) == 0 && !probed {
		return nil
	}
	_, err := engine.Effect{
		Name: "flags", Inputs: []string{j.head.Tree},
		Do: func(engine.Scope) (_ journal.Event, err error) {
			var unexercised []journal.Flag
			if probed {
				unexercised, err = workspace.Gates{Commands: gate.Ran(), Space: j.space, Place: j.place()}.Unexercised(ctx, g.run.Base)
			}
			flags = ledger.NumberFlags(append(flags, unexercised...), g.run.Job(j.Job).Raised)
			return journal.Event{Type: journal.Flagged, Flags: flags, Text: strings.Join(describeFlags(flags), "\n")}, err
		},
	}.Take(j.Scope)
	return err
}

package inspect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"agent-team/internal/engine/check"
	"agent-team/internal/journal"
	"agent-team/internal/judge/tamper"
	"agent-team/internal/render"
	"agent-team/internal/squad"
)

// mixture is a tree that nobody wrote, and the files in which it is not what it was made of. With none it is no use.
type mixture struct {
	check.Probe
	paths []string
}

// probe runs the gates on the new code under the old tests, on the new tests over the old code and, unless that
// has shown that the gates run the new code, on that code made unparsable.
func (in Inspector) probe(ctx context.Context, r reading, found *findings) error {
	if err := in.probeOriginals(ctx, r, found); err != nil {
		return err
	}
	m, err := in.withoutChange(ctx, r)
	gate, err := in.try(ctx, r.work, m, err)
	switch {
	case err != nil:
		return err
	case gate.Colour == journal.Green:
		detail := "the gate is green with the new " + render.Few(m.paths) + " and none of the rest of the change"
		found.flags = append(found.flags, journal.Flag{Kind: PassWithoutChange, Detail: detail})
	case gate.Colour == journal.Red:
		how := " fail without the change"
		if tamper.OnlyFailsToBuild(in.trees.LogOf(gate.LastCheck())) {
			how = " need the change to compile or load, as is usual for tests of new code"
		}
		found.facts = append(found.facts, "the new tests in "+render.Few(m.paths)+how)
		return nil
	}
	return in.probeExercised(ctx, r.work, r.commands, found)
}

func (in Inspector) probeOriginals(ctx context.Context, r reading, found *findings) error {
	m, err := in.withOriginals(ctx, r)
	gate, err := in.try(ctx, r.work, m, err)
	switch {
	case err != nil:
		return err
	case gate.Colour == journal.Red:
		found.flags = append(found.flags, journal.Flag{
			Kind: OriginalTestsFail, Ruling: journal.Needed, Check: new(gate.LastCheck()),
			Detail: fmt.Sprintf("with the original %s over the new code, %s", render.Few(m.paths), gate.Trouble()),
		})
	case gate.Colour == journal.Green:
		found.facts = append(found.facts, "the new code also passes the tests as they were before it, in "+render.Few(m.paths))
	}
	return nil
}

// probeExercised flags gates that stay green when the changed source is made unparsable.
// They then test some other copy of the code, or none of it.
func (in Inspector) probeExercised(ctx context.Context, work Work, commands []string, found *findings) error {
	m, err := in.spoiled(ctx, work, commands)
	gate, err := in.try(ctx, work, m, err)
	if err == nil && gate.Colour == journal.Green && len(m.Only) > 0 { // some other test may run it
		m.Only = nil
		gate, err = in.try(ctx, work, m, nil)
	}
	if err == nil && gate.Colour == journal.Green {
		const green = "the gate is still green with %s made unparsable, so it does not run this change"
		found.needsRuling(journal.NotExercised, fmt.Sprintf(green, render.Few(m.paths)))
	}
	return err
}

// try runs the work's gates on the mixture, unless making that failed. For one that is no use the gate has no colour.
func (in Inspector) try(ctx context.Context, work Work, m mixture, failure error) (*journal.Gate, error) {
	if failure != nil || len(m.paths) == 0 {
		return &journal.Gate{}, failure
	}
	gate, err := in.checks.Probe(ctx, work.Subject, m.Probe)
	if err != nil || len(m.Only) == 0 || !slices.ContainsFunc(gate.Checks, foundNoTest) {
		return gate, err
	}
	m.Only = nil // those files are only helpers of the tests
	return in.checks.Probe(ctx, work.Subject, m.Probe)
}

func foundNoTest(c journal.Check) bool {
	const pytestFoundNone = 5
	return c.Tests.TestedNothing() && c.Tests.Failed == 0 && (c.Exit == 0 || c.Exit == pytestFoundNone)
}

// testsAmong returns those of the paths that are tests.
func testsAmong(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !squad.IsTest(path) })
}

// withOriginals is the work with the tests that it has changed put back.
// A merge's own files may hold conflict markers, and are then no original to go back to.
func (in Inspector) withOriginals(ctx context.Context, r reading) (m mixture, err error) {
	conflicted := func(path string) bool { return slices.Contains(r.work.Conflicts, path) }
	m.paths = slices.DeleteFunc(slices.Clone(r.Restore), conflicted)
	if tests := testsAmong(m.paths); len(tests) == len(m.paths) { // any other file may concern every test
		m.Only = tests
	}
	if len(m.paths) > 0 {
		m.Files, err = in.repo.Overlay(ctx, r.work.Files.Commit, r.work.From.Commit, m.paths)
	}
	return m, err
}

// withoutChange is the work's new tests on the code from before it.
func (in Inspector) withoutChange(ctx context.Context, r reading) (m mixture, err error) {
	if len(r.Added) == 0 || r.changed == len(r.Added) || r.work.IsMerge {
		return m, nil
	}
	m.paths, m.Only, m.ExpectRed = r.Added, testsAmong(r.Added), true
	m.Files, err = in.repo.Overlay(ctx, r.work.From.Commit, r.work.Files.Commit, m.paths)
	return m, err
}

// spoiled is the work with each source file that it has changed made unparsable.
func (in Inspector) spoiled(ctx context.Context, work Work, commands []string) (m mixture, err error) {
	changed, err := in.repo.Changed(ctx, work.From, work.Files)
	m.Only = testsAmong(changed)
	sources := slices.DeleteFunc(changed, func(name string) bool {
		return !tamper.IsSource(name, commands, func() []byte {
			data, readErr := in.repo.ReadFile(ctx, work.Files.Commit, name)
			if !errors.Is(readErr, fs.ErrNotExist) {
				err = errors.Join(err, readErr)
			}
			return data
		})
	})
	if err != nil || len(sources) == 0 {
		return m, err
	}
	m.ExpectRed = true
	m.Files, m.paths, err = in.repo.Overwrite(ctx, work.Files.Commit, sources, tamper.Unparsable)
	return m, err
}

// AskSooner runs the probes that a green gate is sure to call for, so that Flag finds them done or under way.
// It gives up when ctx ends. Flag meets and reports any error again.
func (in Inspector) AskSooner(ctx context.Context, work Work) {
	list, err := in.checks.Due(ctx, work.Subject)
	if err != nil || len(list.Commands) == 0 {
		return
	}
	r, err := in.read(ctx, work, list.Texts())
	if err != nil {
		return
	}
	var originals sync.WaitGroup
	defer originals.Wait()
	originals.Go(func() { _ = in.probeOriginals(ctx, r, &findings{}) })
	m, err := in.withoutChange(ctx, r)
	if err == nil && len(m.paths) == 0 {
		m, err = in.spoiled(ctx, work, r.commands)
	}
	_, _ = in.try(ctx, work, m, err)
}

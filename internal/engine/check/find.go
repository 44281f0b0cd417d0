package check

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/project/toolchain"
)

// find tries the commands that the project's manifests suggest, unless the roster has its own. Each project in the
// repository has a step, which keeps its commands only if they pass on the untouched files. A project in a sub-folder
// waits until some work reaches that folder.
func (c *Checker) find(ctx context.Context, reach workspace.Reach) error {
	suggested, err := c.trees.Project.Suggested(ctx)
	if err != nil {
		return err
	}
	scope := func(p toolchain.Project) engine.Scope { return c.log.Scope(journal.Baseline).On(p.Dir, p.Family()) }
	untried := slices.DeleteFunc(slices.Clone(suggested), func(p toolchain.Project) bool {
		_, tried := scope(p).Finished("find")
		return tried || !reach.Calls(p.Test)
	})
	if len(untried) == 0 {
		return nil
	}
	c.finding.Lock()
	defer c.finding.Unlock()
	for _, p := range untried {
		find := engine.Effect{Name: "find", Do: func(engine.Scope) (journal.Event, error) { return c.tryProject(ctx, p) }}
		if _, err := find.Take(scope(p)); err != nil {
			return err
		}
	}
	return c.sayFound()
}

// FindFor tries the suggested commands of each project in the repository that is reached by the work
// that the subject holds, or that its plan expects.
func (c *Checker) FindFor(ctx context.Context, subject Subject) error {
	reach, err := c.reachOf(ctx, subject)
	if err != nil {
		return err
	}
	return c.find(ctx, reach)
}

// tryProject takes the first of the project's ways that passes. With none, it keeps a setup that was of use.
func (c *Checker) tryProject(ctx context.Context, p toolchain.Project) (journal.Event, error) {
	var dropped *journal.Found
	var cause *workspace.Fault
	for _, way := range p.Ways() {
		a, err := c.tryWay(ctx, way)
		if err != nil {
			return journal.Event{}, err
		}
		found, last := &journal.Found{Dir: p.Dir, Setup: way.Setup, Test: way.Test}, a.results[len(a.results)-1]
		if last.Colour == journal.Green {
			found.Copies, err = c.foldersOf(ctx, a.copied)
			return journal.Event{Type: journal.Detected, Found: found}, err
		}
		if last.Colour == journal.RedBefore {
			last.Colour = journal.Red
		}
		found.Failed = &last.Check
		if last.Setup || !way.SetUpDespite(last.Exit) {
			found.Setup = nil
		}
		if dropped == nil || dropped.Setup == nil && found.Setup != nil {
			dropped, cause = found, last.fault
		}
		if last.TimedOut {
			break // another way would take as long
		}
	}
	return c.dropped(dropped, cause)
}

func (c *Checker) tryWay(ctx context.Context, way toolchain.Project) (attempt, error) {
	base := c.trees.Project.Untouched()
	o := order{
		job: journal.Baseline, purpose: ofBase, base: base, commands: []Command{{Run: way.Test.Run, Rule: Binding}},
		place: workspace.Place{
			Files: base, Built: true, Setup: &workspace.Setup{Commands: workspace.Texts(way.Setup), Trial: true},
		},
	}
	a, err := c.withRetries(ctx, o, manner{})
	if err != nil {
		return a, err
	}
	return c.withInstall(ctx, o, a)
}

// foldersOf maps each of the installs to the owner's folder that stood in for it.
func (c *Checker) foldersOf(ctx context.Context, installs []string) (map[string]string, error) {
	folders := map[string]string{}
	for _, command := range installs {
		install, _, err := c.trees.Project.InstallOf(ctx, command)
		if err != nil {
			return nil, err
		}
		folders[command] = install.Folder
	}
	return folders, nil
}

// dropped is the event that says why a found command is not used. fault may be nil.
func (c *Checker) dropped(found *journal.Found, fault *workspace.Fault) (journal.Event, error) {
	failed := *found.Failed
	why := failed.String()
	switch {
	case fault != nil && fault.Kind == workspace.FullDisk: // that says nothing about the command
		return journal.Event{}, c.trees.StopFor(fault, failed)
	case fault != nil:
		why += ": " + fault.Cause + "; " + fault.Remedy
	}
	return journal.Event{
		Type: journal.Detected, Found: found, Detail: c.trees.OutputOf(failed),
		Text: "found " + journal.Quote(found.Test.Run) + " and will not use it, since it does not pass before any change: " + why,
	}, nil
}

func (c *Checker) sayFound() error {
	var copies, setup, tests []string
	for _, found := range c.trees.Project.FoundSoFar() {
		for _, command := range found.Setup {
			if folder := found.Copies[command.Run]; folder != "" {
				copies = append(copies, folder)
			} else {
				setup = append(setup, journal.Quote(command.Run))
			}
		}
		if found.Failed == nil {
			tests = append(tests, journal.Quote(found.Test.Run))
		}
	}
	if len(tests) == 0 {
		return nil
	}
	text := "testing with " + strings.Join(tests, ", ")
	if len(copies) > 0 {
		text += " and a copy of your " + strings.Join(engine.Distinct(copies), ", ")
	}
	if len(setup) > 0 {
		text += " after " + strings.Join(engine.Distinct(setup), ", ")
	}
	return c.log.Say(journal.Noted, "", "%s, as found in the project; team init saves that", text)
}

// Dropped returns how the found commands that the run does not use have failed.
func (c *Checker) Dropped() (checks []journal.Check) {
	for _, found := range c.trees.Project.FoundSoFar() {
		if found.Failed != nil {
			checks = append(checks, *found.Failed)
		}
	}
	return checks
}

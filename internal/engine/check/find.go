package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/roster"
)

// finder remembers which detected commands this process has tried. There is one for tests and one for linters.
type finder struct {
	// The mutex is held while commands are being tried.
	sync.Mutex
	done sync.Map
}

// FindFor tries the detected test commands that apply to the files which the subject has changed or plans to
// change.
func (c *Checker) FindFor(ctx context.Context, subject Subject) error {
	reach, err := c.reachOf(ctx, subject)
	if err != nil {
		return err
	}
	return c.findTests(ctx, reach)
}

// find tries the detected tests and linters on the files without any work, to learn which of them can serve as
// gates. There are none if the roster has commands of its own. The commands of a project in a sub-folder are tried
// only once some work touches that folder.
func (c *Checker) find(ctx context.Context, reach workspace.Reach) error {
	if err := c.findTests(ctx, reach); err != nil {
		return err
	}
	suggested, err := c.trees.Project.Suggested(ctx)
	if err != nil {
		return err
	}
	var checks []toolchain.Project
	for _, check := range suggested.Checks {
		checks = append(checks, toolchain.Project{Tool: check.Command.Run, Dir: check.Dir, Setup: check.Setup, Test: check.Command})
	}
	return c.tryEach(&c.checks, checks, reach, func(p toolchain.Project) (journal.Event, error) { return c.tryCheck(ctx, p) })
}

func (c *Checker) findTests(ctx context.Context, reach workspace.Reach) error {
	suggested, err := c.trees.Project.Suggested(ctx)
	if err != nil {
		return err
	}
	return c.tryEach(&c.tests, suggested.Projects, reach, func(p toolchain.Project) (journal.Event, error) {
		// A command that a model proposed has no list of sources, and is assumed to have tests.
		hasTests := p.Sources == nil || p.Sources.Match(suggested.TestFiles)
		return c.tryProject(ctx, p, hasTests)
	})
}

// tryEach calls try, as a step, for each project that the work touches. A resume repeats a try that failed for a
// reason which the user may have fixed.
func (c *Checker) tryEach(
	f *finder, projects []toolchain.Project, reach workspace.Reach, try func(toolchain.Project) (journal.Event, error),
) error {
	name := func(p toolchain.Project) string { return engine.Digest(p.Dir, p.Family()) }
	isSettled := func(p toolchain.Project) bool {
		_, done := f.done.Load(name(p))
		return done || !reach.Calls(p.Test)
	}
	if !slices.ContainsFunc(projects, func(p toolchain.Project) bool { return !isSettled(p) }) {
		return nil
	}
	f.Lock()
	defer f.Unlock()
	for _, p := range projects {
		if isSettled(p) {
			continue
		}
		_, err := engine.Effect{
			Name:  "find",
			Again: engine.Again{Tries: "again", AfterFirst: true, If: func(e journal.Event) bool { return installMayHelp(e.Found) }},
			Do: func(engine.Scope) (journal.Event, error) {
				event, err := try(p)
				if err == nil {
					event.Found.Family = p.Family()
				}
				return event, err
			},
		}.Take(c.log.Scope(journal.Baseline).On(p.Dir, p.Family()))
		if err != nil {
			return err
		}
		f.done.Store(name(p), true)
	}
	return c.sayFound(f == &c.checks)
}

// installMayHelp reports whether a detected command failed in a way that the user could fix by installing something.
func installMayHelp(found *journal.Found) bool {
	failed := found.Failed
	return failed != nil && !failed.TimedOut && (!found.IsCheck || failed.Setup || failed.Colour == journal.CannotRun)
}

// tryProject tries each way to test the project, and picks the first whose tests run to their end, even if some
// fail. If no way does, it records the failure, together with any setup commands that did work.
func (c *Checker) tryProject(ctx context.Context, p toolchain.Project, hasTests bool) (journal.Event, error) {
	for _, way := range p.Ways() {
		if t, known := c.recallTrial(c.trialPlace(way.Setup), way.Test.Run); known {
			return c.kept(ctx, way, t.Check, t.Copied)
		}
	}
	var dropped *journal.Found
	// unbuilt is the Halt for build output that is missing. It is returned only if no later way succeeds.
	var unbuilt error
	for _, way := range p.Ways() {
		a, err := c.tryWay(ctx, way, Command{Run: way.Test.Run, Rule: Binding}, hasTests)
		if lacksOnlyABuild(a, err) {
			unbuilt = cmp.Or(unbuilt, err)
			continue
		}
		if err != nil {
			return journal.Event{}, err
		}
		last := a.results[len(a.results)-1]
		if last.Colour == journal.Green {
			return c.kept(ctx, way, last.Check, a.copied)
		}
		found := failedTrial(way, last)
		if hasTests && !last.TimedOut {
			found.Sources = p.Sources
		}
		if last.Setup || !way.SetUpDespite(last.Exit) {
			found.Setup = nil
		}
		ranTests := last.Tests != nil && last.Tests.Passed > 0
		if dropped == nil || dropped.Setup == nil && (found.Setup != nil || ranTests) {
			dropped = found
		}
		if last.TimedOut || ranTests {
			// No other way is tried: it would time out too, or would run the same tests.
			break
		}
	}
	if unbuilt != nil {
		return journal.Event{}, unbuilt
	}
	text := "found " + journal.Quote(dropped.Test.Run) + ", which does not pass before any change: " + dropped.Why
	return journal.Event{Type: journal.Detected, Found: dropped, Text: text, Detail: c.trees.OutputOf(*dropped.Failed)}, nil
}

// lacksOnlyABuild reports whether err stops the run only for missing build output, and not for ignored files that
// could be copied from the user's checkout.
func lacksOnlyABuild(a attempt, err error) bool {
	halt, stops := errors.AsType[*engine.Halt](err)
	if !stops || len(halt.ToCopy) > 0 || len(a.results) == 0 {
		return false
	}
	fault := a.results[len(a.results)-1].fault
	return fault != nil && fault.Kind == workspace.MissingFile
}

// tryCheck tries a linter or similar check that the project declares. It becomes a gate only if it passes without
// any work.
func (c *Checker) tryCheck(ctx context.Context, check toolchain.Project) (journal.Event, error) {
	base := c.trees.Project.Untouched()
	inForce, err := c.trees.Project.SetupFor(ctx, base, workspace.Reach{Planned: []string{check.Dir + "/**"}})
	if err != nil {
		return journal.Event{}, err
	}
	way := check
	way.Setup = nil
	for _, command := range engine.Distinct(inForce, workspace.Texts(check.Setup)) {
		way.Setup = append(way.Setup, roster.Command{Run: command})
	}
	found := &journal.Found{Dir: check.Dir, Setup: check.Setup, Test: check.Test, IsCheck: true}
	if _, known := c.recallTrial(c.trialPlace(way.Setup), way.Test.Run); known {
		return journal.Event{Type: journal.Detected, Found: found}, nil
	}
	a, err := c.tryWay(ctx, way, Command{Run: way.Test.Run, Rule: Binding, IsCheck: true}, false)
	if err != nil {
		return journal.Event{}, err
	}
	last := a.results[len(a.results)-1]
	if last.Colour == journal.Green {
		return journal.Event{Type: journal.Detected, Found: found}, nil
	}
	found = failedTrial(check, last)
	found.IsCheck, found.Setup = true, nil
	event := journal.Event{Type: journal.Detected, Found: found}
	if found.Failed.Colour == journal.Red && last.fault == nil {
		found.Why += ", before any change"
		event.Detail = c.trees.OutputOf(*found.Failed)
	}
	event.Text = "the project's check is left out: " + found.Why
	return event, nil
}

func (c *Checker) trialPlace(setup []roster.Command) workspace.Place {
	trial := &workspace.Setup{Commands: workspace.Texts(setup), Trial: true}
	return workspace.Place{Files: c.trees.Project.Untouched(), Built: true, Setup: trial}
}

// tryWay runs one detected command on the files without any work. A missing ignored file or a full disk stops the
// run. Otherwise the tests that fail for that reason would be taken for old failures, and excused from then on.
func (c *Checker) tryWay(ctx context.Context, way toolchain.Project, command Command, hasTests bool) (attempt, error) {
	place := c.trialPlace(way.Setup)
	o := order{
		job: journal.Baseline, purpose: ofBase, base: place.Files, place: place,
		commands: []Command{command}, needsTests: hasTests,
	}
	setup, err := c.trees.Project.WithoutCopied(ctx, way.Setup)
	if err != nil {
		return attempt{}, err
	}
	what := strings.Join(append(quoted(setup), journal.Quote(command.Run)), ", then ")
	if err := c.log.Say(journal.Noted, "", "trying %s on your files as they are", what); err != nil {
		return attempt{}, err
	}
	a, err := c.withRetries(ctx, o, manner{})
	if err == nil && !command.IsCheck {
		err = c.stopForFiles(a)
	}
	if err == nil && !command.IsCheck {
		a, err = c.withInstall(ctx, o, a)
	}
	if err == nil && a.of(command.Run).Colour != "" {
		c.freshTrials.Store(command.Run, a.of(command.Run).Check)
		c.rememberTrial(place, a.of(command.Run).Check, a.copied)
	}
	return a, err
}

func (c *Checker) stopForFiles(a attempt) error {
	last := a.results[len(a.results)-1]
	if f := last.fault; f != nil && f.SpoilsEveryResult() {
		last.Colour = journal.Red
		return c.trees.StopOnce(f, last.Check)
	}
	return nil
}

func (c *Checker) kept(ctx context.Context, way toolchain.Project, check journal.Check, copied []string) (journal.Event, error) {
	found := &journal.Found{Dir: way.Dir, Setup: way.Setup, Test: way.Test, Trial: &check, Copies: map[string]string{}}
	for _, command := range copied {
		install, _, err := c.trees.Project.InstallOf(ctx, command)
		if err != nil {
			return journal.Event{}, err
		}
		found.Copies[command] = install.Folder
	}
	return journal.Event{Type: journal.Detected, Found: found}, nil
}

func failedTrial(way toolchain.Project, last result) *journal.Found {
	if last.Colour == journal.RedBefore {
		last.Colour = journal.Red
	}
	found := &journal.Found{Dir: way.Dir, Setup: way.Setup, Test: way.Test, Failed: &last.Check, Why: last.String()}
	switch {
	case last.fault != nil:
		found.Why += ": " + last.fault.Cause + "; " + last.fault.Remedy
	case last.Tests != nil && last.Tests.Unfinished != "":
		found.Why += ": " + last.Tests.Unfinished
	}
	return found
}

func quoted(commands []roster.Command) (texts []string) {
	for _, command := range commands {
		texts = append(texts, journal.Quote(command.Run))
	}
	return texts
}

// sayFound tells the user which detected commands the run will use: the linters if checks is true, or else the
// tests.
func (c *Checker) sayFound(checks bool) error {
	var copies, setup, commands []string
	for _, found := range c.trees.Project.FoundSoFar() {
		if found.IsCheck != checks {
			continue
		}
		for _, command := range found.Setup {
			if folder := found.Copies[command.Run]; folder != "" {
				copies = append(copies, folder)
			} else {
				setup = append(setup, journal.Quote(command.Run))
			}
		}
		if found.Failed == nil {
			commands = append(commands, journal.Quote(found.Test.Run))
		}
	}
	if len(commands) == 0 {
		return nil
	}
	if checks {
		return c.log.Say(journal.Noted, "", "checking with %s, as the project declares", strings.Join(commands, ", "))
	}
	text := "testing with " + strings.Join(commands, ", ")
	if len(copies) > 0 {
		text += " and a copy of your " + strings.Join(engine.Distinct(copies), ", ")
	}
	if len(setup) > 0 {
		text += " after " + strings.Join(engine.Distinct(setup), ", ")
	}
	return c.log.Say(journal.Noted, "", "%s, as found in the project; team init saves that", text)
}

// Broken returns the failure of each detected test command that does not run to its end even without any work.
func (c *Checker) Broken() (checks []journal.Check) {
	for _, found := range c.trees.Project.FoundSoFar() {
		if found.Failed != nil && !found.IsCheck {
			checks = append(checks, *found.Failed)
		}
	}
	return checks
}

// Likely returns the detected commands that apply to any work, and have not been tried yet.
func (c *Checker) Likely(ctx context.Context) (commands []string, err error) {
	suggested, err := c.trees.Project.Suggested(ctx)
	tried := c.trees.Project.FoundSoFar()
	add := func(dir, family string, command roster.Command) {
		isIt := func(f journal.Found) bool { return f.Dir == dir && f.Family == family }
		if !command.Scoped() && !slices.ContainsFunc(tried, isIt) {
			commands = append(commands, command.Run)
		}
	}
	for _, check := range suggested.Checks {
		add(check.Dir, check.Command.Run, check.Command)
	}
	for _, p := range suggested.Projects {
		add(p.Dir, p.Family(), p.Test)
	}
	return commands, err
}

package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/roster"
)

// findWorktree is where found commands are tried. It is removed again at once.
const findWorktree = "_find"

// finds reports whether the run looks for its project's commands itself.
func (pr *Project) finds() bool {
	return pr.run.Finds && pr.run.Roster.Project.Detects() && !pr.run.Roster.Project.HasCommands()
}

// FindCommands tries the commands that the manifests at the project's top suggest, unless the roster has its own.
// Those of a project in a sub-folder wait until some work touches that folder.
func (pr *Project) FindCommands(ctx context.Context) error {
	return pr.find(ctx, func(test roster.Command) bool { return !test.Scoped() })
}

// find has a step for each wanted project, which keeps its commands only if they pass on the untouched files.
func (pr *Project) find(ctx context.Context, wanted func(test roster.Command) bool) error {
	if !pr.finds() {
		return nil
	}
	found, err := pr.surveyOf(ctx, pr.untouched())
	if err != nil {
		return err
	}
	scope := func(p toolchain.Project) engine.Scope { return pr.run.Scope(journal.Baseline).On(p.Dir, p.Family()) }
	untried := slices.DeleteFunc(slices.Clone(found.Projects), func(p toolchain.Project) bool {
		_, tried := scope(p).Finished("find")
		return tried || !wanted(p.Test)
	})
	if len(untried) == 0 {
		return nil
	}
	pr.finding.Lock()
	defer pr.finding.Unlock()
	w := pr.pool.Apart(findWorktree, journal.Baseline)
	w.known = w.tree.Exists() // what a killed engine left in it is nobody's work

	defer func() { _ = w.Discard(context.WithoutCancel(ctx)) }() // team clean removes one that stays
	for _, p := range untried {
		find := engine.Effect{Name: "find", Do: func(engine.Scope) (journal.Event, error) { return w.tryProject(ctx, p) }}
		if _, err := find.Take(scope(p)); err != nil {
			return err
		}
	}
	return pr.sayFound()
}

// tryProject takes the first of the project's ways that passes. With none, it keeps a setup that was of use.
func (w *Workspace) tryProject(ctx context.Context, p toolchain.Project) (journal.Event, error) {
	var dropped *journal.Found
	for _, way := range p.Ways() {
		w.trial = &way.Setup
		gate, err := Gates{Commands: []string{way.Test.Run}, Space: w, Place: Place{Files: w.project.untouched()}, Clean: dropped != nil}.Try(ctx)
		if err != nil {
			return journal.Event{}, err
		}
		found := &journal.Found{Dir: p.Dir, Setup: way.Setup, Test: way.Test}
		if gate.Colour == journal.Green {
			found.Copies, err = w.copiesFor(ctx, way.Setup)
			return journal.Event{Type: journal.Detected, Found: found}, err
		}
		failed := gate.LastCheck()
		if found.Failed = &failed; failed.Setup || !way.SetUpDespite(failed.Exit) {
			found.Setup = nil
		}
		if dropped == nil || dropped.Setup == nil && found.Setup != nil {
			dropped = found
		}
		if failed.TimedOut {
			break // another way would take as long
		}
	}
	return w.dropped(ctx, dropped)
}

// copiesFor maps each of the setup commands that the worktree did without to the owner's folder that stood in for it.
func (w *Workspace) copiesFor(ctx context.Context, setup []roster.Command) (map[string]string, error) {
	record, copies := w.readBuild(), map[string]string{}
	for _, c := range setup {
		install, _, err := w.project.installOf(ctx, c.Run)
		if err != nil {
			return nil, err
		}
		if record.state(c.Run).Copied {
			copies[c.Run] = install.Folder
		}
	}
	return copies, nil
}

// dropped is the event that says why a found command is not used.
func (w *Workspace) dropped(ctx context.Context, found *journal.Found) (journal.Event, error) {
	failed := *found.Failed
	why := failed.String()
	fault, err := w.diagnose(ctx, failed)
	switch {
	case err != nil:
		return journal.Event{}, err
	case fault != nil && fault.kind == fullDisk: // that says nothing about the command
		return journal.Event{}, w.stopFor(fault, failed)
	case fault != nil:
		why += ": " + fault.cause + "; " + fault.remedy
	}
	return journal.Event{
		Type: journal.Detected, Found: found, Detail: w.pool.outputOf(failed),
		Text: "found " + quote(found.Test.Run) + " and will not use it, since it does not pass before any change: " + why,
	}, nil
}

func (pr *Project) sayFound() error {
	var copies, setup, tests []string
	for _, found := range pr.foundSoFar() {
		for _, c := range found.Setup {
			if folder := found.Copies[c.Run]; folder != "" {
				copies = append(copies, folder)
			} else {
				setup = append(setup, quote(c.Run))
			}
		}
		if found.Failed == nil {
			tests = append(tests, quote(found.Test.Run))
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
	return pr.run.Say(journal.Noted, "", "%s, as found in the project; team init saves that", text)
}

// Dropped returns how the found commands that the run does not use have failed.
func (pr *Project) Dropped() (checks []journal.Check) {
	for _, found := range pr.foundSoFar() {
		if found.Failed != nil {
			checks = append(checks, *found.Failed)
		}
	}
	return checks
}

// isSuggested reports whether the project's manifests suggest the test, which a run has then found or team init has saved.
func (pr *Project) isSuggested(ctx context.Context, test string) (bool, error) {
	found, err := pr.surveyOf(ctx, pr.untouched())
	for _, p := range found.Projects {
		for _, way := range p.Ways() {
			if way.Test.Run == test {
				return true, nil
			}
		}
	}
	return false, err
}

// FoundGates returns the found tests that work on the changed files calls for.
func (pr *Project) FoundGates(ctx context.Context, changed []string) (commands []string, err error) {
	touched := func(test roster.Command) bool { return !test.Scoped() || test.Paths.Match(changed) }
	err = pr.find(ctx, touched)
	for _, found := range pr.foundSoFar() {
		if found.Failed == nil && touched(found.Test) {
			commands = append(commands, found.Test.Run)
		}
	}
	return commands, err
}

// outdatedFinds returns the found commands that no longer fit the files, because the work has deleted a manifest
// or a lock file that they were found from. Each maps to the test that takes its place, or to "".
func (pr *Project) outdatedFinds(ctx context.Context, files git.Snapshot) (map[string]string, error) {
	kept := pr.foundSoFar()
	if len(kept) == 0 || files.Tree == pr.untouched().Tree {
		return nil, nil
	}
	changes, err := pr.run.Repo.Changes(ctx, pr.untouched().Commit, files.Commit)
	deletesManifest := func(c git.Change) bool {
		return c.Status == 'D' && (toolchain.IsManifest(c.Path) || strings.HasSuffix(c.Path, "akefile"))
	}
	if err != nil || !slices.ContainsFunc(changes, deletesManifest) {
		return nil, err
	}
	now, err := pr.surveyOf(ctx, files)
	var suggested []string
	for _, p := range now.Projects {
		for _, way := range p.Ways() {
			suggested = slices.Concat(suggested, Texts(way.Setup), []string{way.Test.Run})
		}
	}
	outdated := map[string]string{}
	for _, found := range kept {
		for _, command := range append(Texts(found.Setup), found.Test.Run) {
			if !slices.Contains(suggested, command) {
				outdated[command] = ""
			}
		}
		successor := slices.IndexFunc(now.Projects, func(p toolchain.Project) bool { return p.Dir == found.Dir })
		if _, gone := outdated[found.Test.Run]; gone && successor >= 0 {
			outdated[found.Test.Run] = now.Projects[successor].Test.Run
		}
	}
	return outdated, err
}

// withFound adds the found tests that the work calls for to commands, and takes out those that it has made impossible.
func (pr *Project) withFound(ctx context.Context, commands []string, files git.Snapshot, changed []string) ([]string, error) {
	found, err := pr.FoundGates(ctx, changed)
	if err != nil {
		return nil, err
	}
	outdated, err := pr.outdatedFinds(ctx, files)
	commands = engine.Distinct(commands, found)
	for i, command := range commands {
		if successor, gone := outdated[command]; gone && !slices.Contains(pr.run.Options.Tests, command) {
			commands[i] = successor
			err = errors.Join(err, pr.run.Say(journal.Warned, "", "%s is not run, since the work removes what it was found from", quote(command)))
		}
	}
	return engine.Distinct(commands), err
}

func quote(command string) string { return journal.Check{Command: command}.Quoted() }

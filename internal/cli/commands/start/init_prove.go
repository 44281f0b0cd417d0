package start

import (
	"context"
	"errors"
	"slices"

	"agent-team/internal/cli/console"
	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/discover"
)

// The lists that init writes.
const (
	setupKey = "project.setup"
	gatesKey = "project.gates.integration"
)

type initStatus string

const (
	initProved  initStatus = "proved"
	initFailed  initStatus = "failed"
	initSkipped initStatus = "skipped" // its setup failed, or it is a check or a proposal that does not pass
	initKept    initStatus = "kept"    // the file had it
)

type initEntry struct {
	Key    string       `json:"key"`
	Run    string       `json:"run"`
	Paths  roster.Paths `json:"paths"`
	Status initStatus   `json:"status"`
	Reason string       `json:"reason,omitempty"`
	Output string       `json:"output,omitempty"` // the end of a failure's
}

func (c initEntry) command() roster.Command { return roster.Command{Run: c.Run, Paths: c.Paths} }

// add records a command once, though several projects may share it. A failure replaces any other status.
func (r *InitResult) add(key string, c roster.Command, status initStatus, proof *workspace.Proof) {
	entry := initEntry{Key: key, Run: c.Run, Paths: console.OrEmpty(c.Paths), Status: status}
	if proof != nil {
		end := proc.Tail{Limit: 4 << 10}
		_, _ = end.Write([]byte(proof.Output)) // it takes every write
		entry.Reason, entry.Output = proof.String(), end.String()
	}
	same := func(old initEntry) bool { return old.Key == key && c.Equal(old.command()) }
	if i := slices.IndexFunc(r.Commands, same); i < 0 {
		r.Commands = append(r.Commands, entry)
	} else if status == initFailed {
		r.Commands[i] = entry
	}
}

func (r *InitResult) proved(key string) (commands []roster.Command) {
	for _, c := range r.Commands {
		if c.Key == key && c.Status == initProved {
			commands = append(commands, c.command())
		}
	}
	return commands
}

// ownCommands is the list as the project's own file has it: nil when that does not set it.
func ownCommands(team *roster.Roster, key string) []roster.Command {
	switch {
	case team.Origins[key].Layer != roster.ProjectLayer:
		return nil
	case key == setupKey:
		return team.Project.Setup
	default:
		return team.Project.Gates.Integration
	}
}

// writtenByHand reports whether a person wrote the list, which then gets no additions.
// One that an earlier init wrote may grow.
func writtenByHand(listed, found []roster.Command) bool {
	return listed != nil && (len(listed) == 0 || !holdsAll(found, listed))
}

func holdsAll(list, commands []roster.Command) bool {
	return !slices.ContainsFunc(commands, func(c roster.Command) bool { return !slices.ContainsFunc(list, c.Equal) })
}

// proveProject tries the commands that the project suggests and the file lacks.
func (g Group) proveProject(ctx context.Context, repo *git.Repo, team *roster.Roster, result *InitResult) (err error) {
	scratch, err := engine.Scratch(ctx, g.Place.World(g.IO.PrintEvent), repo, team)
	if err != nil {
		return err
	}
	parts := workflow.PartsOf(ctx, scratch)
	trial := workspace.NewTrial(scratch, parts.Trees)
	defer func() { err = errors.Join(err, trial.Close(ctx)) }()
	survey, err := parts.Trees.Project.Survey(ctx)
	if err != nil {
		return err
	}
	result.Notes = append(result.Notes, survey.Notes...)

	listed, found := map[string][]roster.Command{}, foundCommands(survey)
	for _, key := range []string{setupKey, gatesKey} {
		listed[key] = ownCommands(team, key)
		for _, c := range listed[key] {
			result.add(key, c, initKept, nil)
		}
	}
	for _, p := range survey.Projects {
		if err := g.prove(ctx, trial, waysToTry(p, listed, found, result), result); err != nil {
			return err
		}
	}
	if writtenByHand(listed[gatesKey], found[gatesKey]) {
		return nil
	}
	proposed, err := discover.Propose(ctx, parts, survey)
	if err != nil {
		return err
	}
	extras := extrasOf(survey, proposed)
	if writtenByHand(listed[setupKey], found[setupKey]) {
		for i := range extras {
			extras[i].Setup = nil
		}
	}
	return g.proveExtras(ctx, trial, extras, result)
}

// foundCommands is all that the rules could put in each list.
func foundCommands(survey toolchain.Survey) map[string][]roster.Command {
	found := map[string][]roster.Command{}
	add := func(setup []roster.Command, gate roster.Command) {
		found[setupKey], found[gatesKey] = append(found[setupKey], setup...), append(found[gatesKey], gate)
	}
	for _, p := range survey.Projects {
		for _, way := range p.Ways() {
			add(way.Setup, way.Test)
		}
	}
	for _, check := range survey.Checks {
		add(check.Setup, check.Command)
	}
	return found
}

// waysToTry returns the project's ways, less what the file has settled already.
func waysToTry(
	p toolchain.Project, listed, found map[string][]roster.Command, result *InitResult,
) (ways []toolchain.Project) {
	all := p.Ways()
	isListed := func(way toolchain.Project) bool { return slices.ContainsFunc(listed[gatesKey], way.Test.Equal) }
	if i := slices.IndexFunc(all, isListed); i >= 0 {
		all = all[i : i+1]
	}
	for _, way := range all {
		if writtenByHand(listed[setupKey], found[setupKey]) { // so the test must pass after that setup
			way.Setup = slices.DeleteFunc(slices.Clone(listed[setupKey]), func(c roster.Command) bool {
				return c.Scoped() && !c.Paths.MayMatch([]string{way.Dir + "/"})
			})
		}
		if writtenByHand(listed[gatesKey], found[gatesKey]) || isListed(way) {
			result.noteLeftOut(way.Test, listed[gatesKey])
			if holdsAll(listed[setupKey], way.Setup) {
				return nil
			}
			way.Test = roster.Command{}
			return []toolchain.Project{way}
		}
		ways = append(ways, way)
	}
	return ways
}

func (r *InitResult) noteLeftOut(test roster.Command, listed []roster.Command) {
	if !slices.ContainsFunc(listed, test.Equal) {
		r.Notes = append(r.Notes, "the file has its own "+gatesKey+", so this was not added: "+test.String())
	}
}

// prove records the first of a project's ways that passes, or else how the first failed.
func (g Group) prove(ctx context.Context, trial *workspace.Trial, ways []toolchain.Project, result *InitResult) error {
	var first []workspace.Proof
	for i, way := range ways {
		g.IO.Say("trying %s in %s", way.Tool, way.Dir)
		proofs, err := trial.Prove(ctx, workspace.Texts(way.Setup), way.Test.Run)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(proofs, func(p workspace.Proof) bool { return p.Colour != journal.Green }) {
			result.addProofs(way, proofs)
			return nil
		}
		if i == 0 {
			first = proofs
		}
	}
	if len(ways) > 0 {
		result.addProofs(ways[0], first)
	}
	return nil
}

func (r *InitResult) addProofs(p toolchain.Project, proofs []workspace.Proof) {
	record := func(key string, c roster.Command, i int) {
		switch {
		case i >= len(proofs):
			r.add(key, c, initSkipped, nil)
		case proofs[i].Colour == journal.Green:
			r.add(key, c, initProved, nil)
			r.noteOldFailures(proofs[i])
		default:
			r.add(key, c, initFailed, &proofs[i])
		}
	}
	for i, c := range p.Setup {
		record(setupKey, c, i)
	}
	if p.Test.Run != "" {
		record(gatesKey, p.Test, len(p.Setup))
	}
}

func (r *InitResult) noteOldFailures(proof workspace.Proof) {
	if old := proof.Tests.OldFailures(); len(old) > 0 {
		r.Notes = append(r.Notes, "these tests fail already, which a run does not hold against its work: "+render.Few(old))
	}
}

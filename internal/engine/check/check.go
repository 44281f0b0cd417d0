// Package check decides what is verified. It owns which commands a tree must pass, runs them, and remembers the
// outcome.
//
// Due says what a tree must pass. No caller gives a list of its own: it only says which subtasks' work the tree
// contains. A check runs that whole list, in order, in one clean checkout, and compares each failure with the base,
// which is the files without the work. The outcome is remembered for the whole list, by tree, setup and commands.
// Two callers who ask for the same check share one run, so a check can be started early just by asking for it.
//
// Work that adds one of the user's secrets is red before any command runs.
//
// Nothing is written to the user's files, committed or pushed without a Pass. Only this package can make one.
//
// The package uses these words:
//   - A found command is one that the run detected in the project's files, because the roster names none.
//   - A failure is excused if the base has it too, so that it is not held against the work.
//   - A doubt is a reason why a tree is unverified although nothing is red, such as a command that cannot run.
//   - A script comes with a judge's finding. It is proved once it has shown the finding's defect.
//   - An earlier run's work is carried by a follow-up run that starts from it.
package check

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// Checker checks the trees of one run.
type Checker struct {
	log     *engine.Journal
	start   *journal.Start
	repo    *git.Repo
	team    *roster.Roster
	refs    engine.Refs
	trees   *workspace.Pool
	flights flights

	tests, checks finder
	// freshTrials holds, for each detected command that this process has run, its result on the files without any
	// work.
	freshTrials sync.Map
	trialsDir   string
	// scans caches the secrets that Leaks has found between each pair of commits.
	scans sync.Map
}

// New returns the run's Checker. It runs no command yet.
func New(r *engine.Run, trees *workspace.Pool) *Checker {
	return &Checker{
		log: r.Journal, start: &r.Start, repo: r.Repo, refs: r.Refs(), team: r.Roster,
		trees: trees, trialsDir: filepath.Join(r.World.Home.Project(r.Project), "trials"),
		flights: flights{byKey: map[string]*flight{}}}
}

// Subject is a tree to check, with a description of the work that it contains.
type Subject struct {
	// Job is the job that asks for the check.
	Job   journal.JobID
	Files git.Snapshot
	Work  Extent
	// Base is the files that a subtask started from. It is zero if the tree is checked in order to be delivered.
	Base git.Snapshot
	// Onto and Of are set when Files is a merge of the run's work with other files than it began from, such as the
	// user's later edits. Of is the run's work, and Onto is those other files.
	Onto, Of git.Snapshot
}

// Due returns what the subject must pass.
func (c *Checker) Due(ctx context.Context, subject Subject) (List, error) {
	list, _, err := c.due(ctx, subject)
	return list, err
}

// Expected returns the commands that the work will have to pass under the plan, so that a brief can list them
// before the work is done. The plan may be nil.
func (c *Checker) Expected(p *plan.Plan, work Extent, touched Touched) []string {
	facts := c.facts()
	facts.Plan = p
	return Due(facts, work, touched).Texts()
}

func (c *Checker) due(ctx context.Context, subject Subject) (List, workspace.Reach, error) {
	reach, err := c.reachOf(ctx, subject)
	if err == nil {
		err = c.find(ctx, reach)
	}
	if err == nil {
		err = c.Inherit(ctx)
	}
	if err != nil {
		return List{}, reach, err
	}
	facts := c.facts()
	facts.Asker = subject.Job
	survey, err := c.trees.Project.Survey(ctx)
	if err != nil {
		return List{}, reach, err
	}
	// Detected linters are recognised as linters even if team init has saved them among the roster's gates.
	for _, check := range survey.Checks {
		facts.Checks = append(facts.Checks, check.Command.Run)
	}
	facts.Replaced, err = c.trees.Project.OutdatedFinds(ctx, subject.Files)
	if err != nil {
		return List{}, reach, err
	}
	facts.Carried, err = c.stillCarried(ctx, subject, facts.Carried)
	if err != nil {
		return List{}, reach, err
	}
	list := Due(facts, subject.Work, Touching(reach.Changed))
	for _, command := range list.Dropped {
		const gone = "%s is not run, since the work removes what it was found from"
		if err := c.log.Say(journal.Warned, "", gone, journal.Quote(command)); err != nil {
			return list, reach, err
		}
	}
	return list, reach, nil
}

// reachOf lists the files in which the subject differs from what the user has or, for a subtask, from its base.
func (c *Checker) reachOf(ctx context.Context, subject Subject) (reach workspace.Reach, err error) {
	from, to := c.usersFiles(), subject.Files
	if subject.Work.kind == subtasks {
		from, reach.Planned = subject.Base, c.plannedFiles(subject.Job)
	}
	var laid []string
	if subject.Onto.Commit != "" {
		to = subject.Of
		laid, err = c.repo.Changed(ctx, subject.Onto, subject.Files)
	}
	if err == nil {
		reach.Changed, err = c.repo.Changed(ctx, from, to)
	}
	reach.Changed = slices.Compact(slices.Sorted(slices.Values(append(reach.Changed, laid...))))
	return reach, err
}

// usersFiles returns the files as they are without the change: the user's checkout when the run began or, in a review,
// the commit that the change is compared with. A run that mends a review's red gate answers for that change too.
func (c *Checker) usersFiles() git.Snapshot {
	if c.start.Review != nil {
		return c.start.Review.From
	}
	return cmp.Or(c.start.Unbroken, c.start.Files())
}

func (c *Checker) plannedFiles(job journal.JobID) []string {
	return engine.Look(c.log, func(s *runstate.State) []string {
		if s.Plan == nil {
			return nil
		}
		subtask, _ := s.Plan.Subtask(job.Subtask())
		return subtask.Files
	})
}

func (c *Checker) facts() Facts {
	facts := engine.Look(c.log, factsOf)
	facts.Project = c.trees.Project.Commands().Gates
	for _, found := range c.trees.Project.FoundSoFar() {
		facts.Found = append(facts.Found, found.Test.Run)
		if found.IsCheck {
			facts.Checks = append(facts.Checks, found.Test.Run)
		}
	}
	return facts
}

// factsOf returns the Facts that come from the run's journal. The caller adds those about the project.
func factsOf(s *runstate.State) Facts {
	facts := Facts{
		Plan: s.Adopted(), Squads: s.Squads, Tests: s.Start.Options.Tests,
		IsReview: s.Start.Review != nil || s.Start.Unbroken.Commit != "",
		Findings: map[journal.JobID][]journal.Finding{},
	}
	if inherited, known := s.Finished(inheritedKey); known {
		facts.Carried = inherited.Carried
	}
	for _, job := range s.JobIDs() {
		if findings := s.Job(job).Findings; len(findings) > 0 {
			facts.Findings[job] = findings
		}
	}
	return facts
}

// Package check decides what is verified. It owns which commands a tree must pass, runs them, and remembers the outcome.
//
// Due says what a tree must pass. No caller gives a list of its own: it only says whose work the tree holds.
// A check runs that whole list, in order, in one clean checkout, and compares each failure with the base.
// It is remembered whole, by tree, setup and list. Two callers who ask for the same share one run, so to work ahead
// is only to ask sooner.
//
// Work that adds one of the owner's secrets is red before any command runs.
//
// A Pass is the only key to the user's files, a commit or a push. Only this package can make one.
package check

import (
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
	freshTrials   sync.Map // by found command, how it came out on the untouched files in this process
	trialsDir     string
	scans         sync.Map // the leaks that each change was found to have
}

// New runs nothing.
func New(r *engine.Run, trees *workspace.Pool) *Checker {
	return &Checker{
		log: r.Journal, start: &r.Start, repo: r.Repo, refs: r.Refs(), team: r.Roster,
		trees: trees, trialsDir: filepath.Join(r.World.Home.Project(r.Project), "trials"),
		flights: flights{byKey: map[string]*flight{}}}
}

// Subject is a tree to check, and whose work it holds.
type Subject struct {
	Job   journal.JobID // who asks
	Files git.Snapshot
	Work  Extent
	// Base is the files without the work, where that is a subtask's and is not about to be delivered. Otherwise it is zero.
	Base git.Snapshot
	// Onto and Of are set when Files is the run's work, Of, laid on other files than those that it began from.
	Onto, Of git.Snapshot
}

// Due returns what the subject must pass.
func (c *Checker) Due(ctx context.Context, subject Subject) (List, error) {
	list, _, err := c.due(ctx, subject)
	return list, err
}

// Expected returns the commands that work of this extent will meet under the plan, for those who have yet to do it.
// The plan may be nil.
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
	for _, check := range survey.Checks { // team init may have saved them among the roster's gates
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

// usersFiles is the files without any of the work that the run would deliver or judge.
func (c *Checker) usersFiles() git.Snapshot {
	if c.start.Review != nil {
		return c.start.Review.From
	}
	return c.start.Files()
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

// factsOf reads what Due needs of the run itself.
func factsOf(s *runstate.State) Facts {
	facts := Facts{
		Plan: s.Adopted(), Squads: s.Squads, Tests: s.Start.Options.Tests, IsReview: s.Start.Review != nil,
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

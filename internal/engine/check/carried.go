package check

import (
	"context"
	"maps"
	"slices"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

const inheritedKey = "inherited"

// Inherit records, once, what the work of the runs that this one follows must still pass.
// It is copied, since those runs may be retried or forgotten later, while their work stays in this one's base.
func (c *Checker) Inherit(ctx context.Context) error {
	if _, known := c.log.Finished(inheritedKey); known || c.start.After == "" {
		return nil
	}
	chain, err := c.chain()
	if err != nil {
		return err
	}
	// The first run that can still be read knows of those before it.
	oldest, _ := chain[0].Finished(inheritedKey)
	carried := slices.Clone(oldest.Carried)
	for _, earlier := range chain[:len(chain)-1] {
		work, files, delivered := deliverableOf(earlier)
		if !delivered {
			continue
		}
		absent, err := c.repo.LacksChange(ctx, c.start.Base.Commit, earlier.Start.Base, files)
		if err != nil {
			return err
		}
		if !absent {
			carried = append(carried, ownDemands(earlier, work))
		}
	}
	return c.log.AppendOnce(journal.Event{Type: journal.Inherited, Key: inheritedKey, Carried: carried})
}

// deliverableOf returns the work of the run that may have left it: its result, or else the part that was applied.
func deliverableOf(s *runstate.State) (work Extent, files git.Snapshot, exists bool) {
	if s.Result != nil {
		return Whole(), s.Result.Snapshot, true
	}
	if len(s.Applied) == 0 {
		return work, files, false
	}
	var ids []string
	for _, job := range slices.Sorted(maps.Keys(s.Brought)) {
		ids = append(ids, string(job))
	}
	return Part(ids...), s.Applied[len(s.Applied)-1].Of, true
}

// ownDemands is what the run's work had to pass, less the project's commands and what it carried itself.
func ownDemands(s *runstate.State, work Extent) journal.Carried {
	facts := factsOf(s)
	facts.Project, facts.Carried = roster.Gates{}, nil
	list := Due(facts, work, AnyFiles)
	carried := journal.Carried{Run: s.Start.Run}
	for _, command := range list.Commands {
		wasLeftOut := command.Rule == Guess && (s.Result == nil || !slices.Contains(s.Result.Gates, command.Run))
		if !wasLeftOut {
			carried.Commands = append(carried.Commands, command.Run)
		}
	}
	for _, script := range list.Scripts {
		carried.Findings = append(carried.Findings, script.Finding)
	}
	return carried
}

// stillCarried leaves out each run whose work was in the user's files when this one began, and is not in those
// that the subject is laid on. The user has undone it since, or the subject is a commit and they never committed it.
func (c *Checker) stillCarried(ctx context.Context, subject Subject, carried []journal.Carried) ([]journal.Carried, error) {
	if len(carried) == 0 || subject.Onto.Commit == "" || subject.Onto.Tree == c.start.Files().Tree {
		return carried, nil
	}
	chain, err := c.chain()
	if err != nil {
		return nil, err
	}
	for _, earlier := range chain[:len(chain)-1] {
		_, work, delivered := deliverableOf(earlier)
		lacks := func(files git.Snapshot) (absent bool) {
			if err == nil {
				absent, err = c.repo.LacksChange(ctx, files.Commit, earlier.Start.Base, work)
			}
			return absent
		}
		if delivered && lacks(subject.Files) && lacks(subject.Onto) && !lacks(c.start.Files()) {
			carried = slices.DeleteFunc(slices.Clone(carried), func(d journal.Carried) bool { return d.Run == earlier.Start.Run })
		}
	}
	return carried, err
}

// chain returns the runs that this one follows, oldest first, and last this one.
func (c *Checker) chain() ([]*runstate.State, error) {
	state := c.log.State()
	return state.Chain()
}

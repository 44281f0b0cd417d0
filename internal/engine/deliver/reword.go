package deliver

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// planRewording is for a branch that holds the result already. If the user has given another message, the commit is
// to be made again with it. That is refused unless the run made the branch's last commit, and nothing else has it.
func (dv *Deliverer) planRewording(
	ctx context.Context, chain []*runstate.State, c pendingCommit, message string,
) (pendingCommit, error) {
	last := chain[len(chain)-1].Branching
	if last != nil && last.Name == c.Name && last.Commit == c.parent.Commit {
		c.Worded = last.Worded
	}
	if message == "" || engine.Digest(message) == c.Worded { // a hook may have added to that message
		return c, nil
	}
	current, err := dv.repo.Message(ctx, c.parent.Commit)
	if err != nil || strings.TrimSpace(current) == strings.TrimSpace(message) {
		return c, err
	}
	holders, err := dv.repo.RefsHolding(ctx, c.parent.Commit)
	if err != nil {
		return c, err
	}
	if c.Worded == "" || len(holders) > 1 || isPublished(chain, c.Name) {
		const kept = "the branch %s holds the result already and keeps its message, " +
			"since its last commit is not this run's, or is pushed or on another branch"
		return c, fail.Usage(kept, c.Name).
			Hint("to leave the commit as it is, give no message").
			Offer(fail.Branch.On(dv.start.Run).Asking(fail.ForBranch), "or commit on a new branch")
	}
	c.replaces = c.parent.Commit
	c.parent, err = dv.repo.Resolve(ctx, c.replaces+"^")
	return c, err
}

func isPublished(chain []*runstate.State, branch string) bool {
	return slices.ContainsFunc(chain, func(s *runstate.State) bool { return s.PublicationOf(branch) != nil })
}

// warnOfUnusedMessage is for a result that is in a commit of the user's own branch already, which is never rewritten.
func (dv *Deliverer) warnOfUnusedMessage(ctx context.Context, message string) error {
	commit := engine.Look(dv.log, func(s *runstate.State) string { return s.Commit })
	if message == "" || commit == "" {
		return nil
	}
	current, _ := dv.repo.Message(ctx, commit) // the user may have rewritten it, and git removed it since
	if strings.TrimSpace(current) == strings.TrimSpace(message) {
		return nil
	}
	const text = "the result is committed already, and keeps its message; to change that: git commit --amend"
	_, err := dv.log.Append(journal.Event{Type: journal.Warned, Text: text})
	return err
}

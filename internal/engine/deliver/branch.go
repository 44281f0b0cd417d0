package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

const branchWorktree = "_branch"

// Chain returns the runs that this one follows, oldest first, and last this one as it stands now.
func (dv *Deliverer) Chain() ([]*runstate.State, error) {
	state := engine.Look(dv.run, func(s *runstate.State) runstate.State { return *s })
	return state.Chain()
}

// CommitOnBranch commits the result, with all that it follows, on a branch of the user's, and leaves their files alone.
// The branch is new, or one that this run or an earlier one of its chain has made. message may be "".
func (dv *Deliverer) CommitOnBranch(ctx context.Context, name, message string) (journal.Branching, error) {
	a, err := dv.requested(ctx, message)
	if err != nil {
		return journal.Branching{}, err
	}
	return dv.commitOnBranch(ctx, a, name)
}

// pendingCommit is one commit on its way to a branch.
type pendingCommit struct {
	journal.Branching
	exists bool
	parent git.Snapshot
	files  git.Snapshot
	text   string
}

func (dv *Deliverer) commitOnBranch(ctx context.Context, a application, name string) (journal.Branching, error) {
	a.space = dv.trees.Apart(branchWorktree, journal.Integration)
	discard := func() error { return a.space.Discard(context.WithoutCancel(ctx)) }
	if err := discard(); err != nil { // what a killed command left
		return journal.Branching{}, err
	}
	defer func() { _ = discard() }() // team clean removes one that stays
	c, err := dv.planCommit(ctx, a, name)
	if err == nil {
		err = dv.gateBranch(ctx, a, c.Name, c.files)
	}
	if err == nil {
		c.Commit, err = dv.makeCommit(ctx, a, c)
	}
	if _, halted := errors.AsType[*engine.Halt](err); err != nil && !halted && ctx.Err() == nil && dv.isLive() {
		halt := dv.notCommitted("%v", err) // the run itself has passed
		halt.Hints = append(fail.Hints(err), "then: team apply "+dv.run.Run+" --branch NAME")
		return c.Branching, halt
	}
	c.Of = a.result.Snapshot
	recorded := engine.Look(dv.run, func(s *runstate.State) *journal.Branching { return s.Branching })
	if err == nil && (recorded == nil || *recorded != c.Branching) {
		text := fmt.Sprintf("committed on branch %s as %.12s, without touching your files", c.Name, c.Commit)
		_, err = dv.run.Append(journal.Event{Type: journal.Branched, Branching: &c.Branching, Text: text})
	}
	return c.Branching, err
}

func (dv *Deliverer) isLive() bool {
	return engine.Look(dv.run, func(s *runstate.State) bool { return s.Status.Live() })
}

func (dv *Deliverer) notCommitted(format string, args ...any) *engine.Halt {
	return engine.Halted(journal.Done, "not committed: %s; the result stays on branch %s",
		fmt.Sprintf(format, args...), dv.result().Branch)
}

// planCommit finds the commit's parent, and lays on it what it lacks of the chain's work.
func (dv *Deliverer) planCommit(ctx context.Context, a application, name string) (c pendingCommit, err error) {
	repo := dv.run.Repo
	chain, err := dv.Chain()
	if err != nil {
		return c, err
	}
	c.Name = name
	tip, err := repo.Branch(ctx, name)
	owner := -1 // the latest run of the chain that made the branch
	for i, s := range chain {
		if s.Branching != nil && s.Branching.Name == name && tip != "" {
			owner, c.From, c.exists = i, s.Branching.From, true
		}
	}
	if err == nil && !c.exists {
		tip, c.From, err = dv.branchPoint(ctx, name)
	}
	if err == nil {
		c.parent, err = repo.Resolve(ctx, tip)
	}
	if err != nil {
		return c, err
	}
	c.files = c.parent
	var messages []string
	for _, step := range changesOf(chain, owner) {
		merge, err := repo.Replay(ctx, c.files.Commit, step.from.Commit, step.result.Commit)
		switch conflicts := render.Few(merge.Conflicts); {
		case err != nil:
			return c, err
		case conflicts != "" && step.run == dv.run.Run:
			return c, dv.notCommitted("the change does not fit on %.12s alone: it conflicts in %s", tip, conflicts).
				Hint("if it builds on edits of yours, commit those first, then: team apply %s --branch %s", dv.run.Run, name).
				Hint("or take it into your files: team apply %s", dv.run.Run)
		case conflicts != "":
			err = dv.note("the work of run " + step.run + " is left out, since the branch has another version of " + conflicts)
		case merge.Tree != c.files.Tree:
			c.files, messages = merge.Snapshot, append(messages, step.result.Message)
		}
		if err != nil {
			return c, err
		}
	}
	c.text = cmp.Or(a.message, dv.run.Options.Message, strings.Join(messages, "\n\n"))
	return c, nil
}

// branchPoint returns the commit and the branch that a new branch begins from.
func (dv *Deliverer) branchPoint(ctx context.Context, name string) (commit, branch string, err error) {
	if err := dv.run.Repo.CheckNewBranch(ctx, name); err != nil {
		return "", "", err
	}
	if dv.run.Source.IsPull() {
		return dv.run.Head, dv.run.Branch, nil
	}
	head, err := dv.run.Repo.Head(ctx)
	if err == nil && head.Commit == "" {
		err = fail.Usage("there is no commit yet for a branch to begin from").Hint("make the first one yourself")
	}
	return head.Commit, head.Branch, err
}

// change is what one run of a chain adds.
type change struct {
	run    string
	from   git.Snapshot
	result journal.Result
}

// changesOf lists the chain's changes, without what the run at index owner has committed already. owner may be -1.
func changesOf(chain []*runstate.State, owner int) (changes []change) {
	for i, s := range chain {
		if s.Result == nil {
			continue
		}
		from := s.Start.Base
		if i == 0 { // whose base may hold the work of a run that is no longer known
			from = s.Start.Files()
		}
		if i == owner && s.Branching.Commit != "" {
			changes, from = nil, s.Branching.Of
		}
		changes = append(changes, change{s.Start.Run, from, *s.Result})
	}
	return slices.DeleteFunc(changes, func(c change) bool { return c.from.Tree == c.result.Tree })
}

// gateBranch returns a *Halt unless the gates have passed, or now pass, on exactly these files.
func (dv *Deliverer) gateBranch(ctx context.Context, a application, name string, files git.Snapshot) error {
	if dv.allGreen(a, files) || files.Tree == a.result.Tree && len(a.added) == 0 {
		return nil
	}
	if err := dv.run.Keep(ctx, "combined", files); err != nil {
		return err
	}
	if err := dv.note("the branch's files differ from those that were checked: gating them"); err != nil {
		return err
	}
	gate, passed, err := dv.runGates(ctx, a, files)
	if err != nil || passed {
		return err
	}
	return dv.notCommitted("on the branch the gate is %s: %s", gate.Colour, workspace.Trouble(gate)).
		Hint("its output is in %s", dv.run.Path(gate.LastCheck().Log)).
		Hint("if the change needs files that you have not committed, commit them, then: team apply %s --branch %s", dv.run.Run, name)
}

// makeCommit returns the branch's new commit. After a refusal the branch is as it was, or gone if it was new.
func (dv *Deliverer) makeCommit(ctx context.Context, a application, c pendingCommit) (string, error) {
	repo, adds := dv.run.Repo, c.files.Tree != c.parent.Tree
	if used, err := repo.CheckedOut(ctx, c.Name); err != nil || used && adds {
		return "", cmp.Or[error](err, dv.notCommitted("the branch %s is checked out, and its files would not follow", c.Name).
			Hint("switch to another branch first, or commit it where you are: team apply --commit %s", dv.run.Run))
	}
	if adds {
		if err := repo.CheckIdentity(ctx); err != nil {
			return "", err
		}
	}
	if !c.exists {
		if _, err := dv.run.Append(journal.Event{Type: journal.Branched, Branching: new(c.Branching)}); err != nil {
			return "", err
		}
		if err := repo.MoveBranch(ctx, c.Name, c.parent.Commit, ""); err != nil {
			return "", err
		}
	}
	if !adds {
		return c.parent.Commit, nil
	}
	made, err := dv.runCommit(ctx, a, c)
	if err == nil {
		return made.Commit, nil
	}
	ctx = context.WithoutCancel(ctx)
	tip, undone := repo.Branch(ctx, c.Name)
	if undone == nil && c.exists {
		undone = repo.MoveBranch(ctx, c.Name, c.parent.Commit, tip)
	} else if undone == nil {
		undone = repo.DeleteBranch(ctx, c.Name, tip)
	}
	return "", cmp.Or(undone, err)
}

// runCommit runs the user's git commit. A hook may change what is committed, and then that is gated too.
func (dv *Deliverer) runCommit(ctx context.Context, a application, c pendingCommit) (made git.Snapshot, err error) {
	hooked, err := dv.run.Repo.HasCommitHooks(ctx) // they may need what setup installs
	if err != nil {
		return made, err
	}
	hooks, cancel := dv.withinHookTime(ctx)
	defer cancel()
	err = a.space.CommitOn(hooks, c.Name, workspace.Place{Files: c.files, Base: c.parent, Built: hooked}, c.text)
	if err != nil && ctx.Err() == nil {
		err = dv.notCommitted("%v", err).
			Hint("once that is mended: team apply %s --branch %s [-m MESSAGE]", dv.run.Run, c.Name)
	}
	if err == nil {
		made, err = dv.run.Repo.Resolve(ctx, "refs/heads/"+c.Name)
	}
	if err == nil {
		err = dv.gateBranch(ctx, a, c.Name, made)
	}
	return made, err
}

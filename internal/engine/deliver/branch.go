package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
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
	state := dv.log.State()
	return state.Chain()
}

// CommitOnBranch commits the result, with all that it follows, on a branch of the user's, and leaves their files alone.
// The branch is new, or one that this run or an earlier one of its chain has made. message may be "".
// A new one begins at the tip of the branch that the run was started on, wherever the user stands now.
func (dv *Deliverer) CommitOnBranch(ctx context.Context, name, message string) (Committed, error) {
	a, err := dv.requested(ctx, message)
	if err != nil {
		return Committed{}, err
	}
	a.to = dv.start.Destination()
	if a.to.Branch != "" && !dv.start.Source.IsPull() {
		tip, err := dv.repo.Branch(ctx, a.to.Branch)
		if err != nil {
			return Committed{}, err
		}
		a.to.Commit = cmp.Or(tip, a.to.Commit)
	}
	return dv.commitOnBranch(ctx, a, name)
}

// Committed is a branch that holds the result, with the pass for its commit.
type Committed struct {
	journal.Branching
	Pass check.Pass
}

// pendingCommit is one commit on its way to a branch.
type pendingCommit struct {
	journal.Branching
	exists bool
	parent git.Snapshot
	files  git.Snapshot
	text   string

	replaces string // the branch's last commit, when this one takes its place with another message
}

func (dv *Deliverer) commitOnBranch(ctx context.Context, a application, name string) (Committed, error) {
	var pass check.Pass
	c, err := dv.planCommit(ctx, a, name)
	a.work = check.Whole(c.LeftOut...)
	if err == nil {
		pass, err = dv.checkBranch(ctx, a, c, c.files)
	}
	if err == nil {
		c.Commit, pass, err = dv.makeCommit(ctx, a, c, pass)
	}
	if _, halted := errors.AsType[*engine.Halt](err); err != nil && !halted && ctx.Err() == nil && dv.isLive() {
		halt := dv.notCommitted("%v", err) // the run itself has passed
		halt = halt.With(fail.HintsOf(err)...)
		return Committed{}, halt.Offer(fail.Branch.On(dv.start.Run).Asking(fail.ForBranch), "then")
	}
	c.Of = a.result.Snapshot
	if c.Commit != c.parent.Commit {
		c.Worded = engine.Digest(c.text)
	}
	recorded := engine.Look(dv.log, func(s *runstate.State) *journal.Branching { return s.Branching })
	if err == nil && !reflect.DeepEqual(recorded, &c.Branching) {
		text := fmt.Sprintf("committed on branch %s as %.12s, without touching your files", c.Name, c.Commit)
		_, err = dv.log.Append(journal.Event{Type: journal.Branched, Branching: &c.Branching, Text: text})
	}
	return Committed{c.Branching, pass}, err
}

// commitAgain is how the user tries the commit again.
func (dv *Deliverer) commitAgain(c pendingCommit) fail.Action {
	return fail.Action{Verb: fail.Branch, Run: dv.start.Run, Branch: c.Name}
}

func (dv *Deliverer) isLive() bool {
	return engine.Look(dv.log, func(s *runstate.State) bool { return s.Status.Live() })
}

func (dv *Deliverer) notCommitted(format string, args ...any) *engine.Halt {
	return engine.Halted(journal.Done, "not committed: %s; the result stays on branch %s",
		fmt.Sprintf(format, args...), dv.result().Branch)
}

// planCommit finds the commit's parent, and lays on it what it lacks of the chain's work.
func (dv *Deliverer) planCommit(ctx context.Context, a application, name string) (c pendingCommit, err error) {
	repo := dv.repo
	chain, err := dv.Chain()
	if err != nil {
		return c, err
	}
	c.Name, c.From = name, a.to.Branch
	tip, owner, err := dv.findBranch(ctx, a, chain, &c)
	if err == nil {
		c.parent, err = repo.Resolve(ctx, tip)
	}
	if err != nil {
		return c, err
	}
	c.files = c.parent
	var messages []string
	for _, step := range changesOf(chain, owner) {
		merge, err := dv.layOn(ctx, c.files, step)
		switch conflicts := render.Few(merge.Conflicts); {
		case err != nil:
			return c, err
		case conflicts != "" && step.run == dv.start.Run:
			return c, dv.notCommitted("the change does not fit on %.12s alone: it conflicts in %s", tip, conflicts).
				Offer(dv.commitAgain(c), "if it builds on edits of yours, commit those first, then").
				Offer(fail.Apply.On(dv.start.Run), "or take it into your files")
		case conflicts != "":
			c.LeftOut = engine.Distinct(c.LeftOut, []string{step.run})
			err = dv.note("the work of run " + step.run + " is left out, since the branch has another version of " + conflicts)
		case merge.Tree != c.files.Tree:
			c.files, messages = merge.Snapshot, append(messages, step.result.Message)
		}
		if err != nil {
			return c, err
		}
	}
	c.text = cmp.Or(a.message, dv.start.Options.Message, strings.Join(messages, "\n\n"))
	if c.exists && c.files.Tree == c.parent.Tree {
		return dv.planRewording(ctx, chain, c, a.message)
	}
	return c, nil
}

// findBranch returns the commit that the next one goes on, and the index of the latest run of the chain whose work
// the branch holds, or -1. A branch is the chain's by what it holds, and never by its name alone.
func (dv *Deliverer) findBranch(
	ctx context.Context, a application, chain []*runstate.State, c *pendingCommit,
) (tip string, owner int, err error) {
	tip, err = dv.repo.Branch(ctx, c.Name)
	if err != nil {
		return "", -1, err
	}
	var named *runstate.State // the latest run that has committed there
	for i, s := range slices.Backward(chain) {
		if tip == "" || s.Branching == nil || s.Branching.Name != c.Name {
			continue
		}
		named = cmp.Or(named, s)
		if holds, err := engine.BranchHolds(ctx, dv.repo, s); err != nil || holds {
			c.From, c.LeftOut, c.exists = s.Branching.From, s.Branching.LeftOut, true
			return tip, i, err
		}
	}
	if named != nil {
		c.exists, err = dv.canGoOn(ctx, a, named, tip)
		if err == nil && !c.exists {
			err = fail.Usage("the branch %s no longer holds the work that was committed on it, so it is left as it is", c.Name).
				Hint("name a new one with --branch NAME")
		}
		return tip, -1, err
	}
	if err := dv.repo.CheckNewBranch(ctx, c.Name); err != nil {
		return "", -1, err
	}
	if a.to.Commit == "" {
		return "", -1, fail.Usage("there is no commit yet for a branch to begin from").Hint("make the first one yourself")
	}
	return a.to.Commit, -1, nil
}

// canGoOn reports whether a branch that the run named, and that lacks its recorded work, has nothing that is only
// the user's: it is back where it began, the work was reverted on it, or a crash kept its commit out of the journal.
func (dv *Deliverer) canGoOn(ctx context.Context, a application, s *runstate.State, tip string) (bool, error) {
	repo := dv.repo
	if a.to.Commit != "" {
		if began, err := repo.Descends(ctx, a.to.Commit, tip); err != nil || began {
			return began, err
		}
	}
	if s.Branching.Commit != "" {
		return repo.Descends(ctx, tip, s.Branching.Commit)
	}
	if s.Result == nil || s.Result.Tree == s.Start.Base.Tree {
		return false, nil
	}
	return repo.HasChange(ctx, tip, s.Start.Base, s.Result.Snapshot)
}

// layOn lays a run's change on files. If it conflicts there, the change as it was written to the user's files may fit,
// since a reconciler may have merged it with edits that they have committed since.
func (dv *Deliverer) layOn(ctx context.Context, files git.Snapshot, step change) (git.Merge, error) {
	merge, err := dv.repo.Replay(ctx, files.Commit, step.from.Commit, step.result.Commit)
	if err != nil || len(merge.Conflicts) == 0 || len(step.applied) != 1 || step.applied[0].Of != step.result.Snapshot {
		return merge, err
	}
	return dv.repo.Replay(ctx, files.Commit, step.applied[0].Before.Commit, step.applied[0].After.Commit)
}

// change is what one run of a chain adds.
type change struct {
	run     string
	from    git.Snapshot
	result  journal.Result
	applied []journal.Delivery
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
		if i == owner {
			changes, from = nil, s.Branching.Of
		}
		changes = append(changes, change{s.Start.Run, from, *s.Result, s.Applied})
	}
	return slices.DeleteFunc(changes, func(c change) bool { return c.from.Tree == c.result.Tree })
}

// checkBranch returns a *Halt unless the branch may hold exactly these files.
func (dv *Deliverer) checkBranch(ctx context.Context, a application, c pendingCommit, files git.Snapshot) (check.Pass, error) {
	next := candidate{files: files, onto: c.parent}
	if files.Tree != a.result.Tree {
		next.news = "the branch's files differ from those that were checked: gating them"
	}
	v, err := dv.check(ctx, a, next)
	if err != nil || v.passed {
		return v.pass, err
	}
	const commitFirst = "if the change needs files that you have not committed, commit them, then"
	halt := dv.withOutput(dv.notCommitted("on the branch %s", v.Trouble()), v)
	if v.Leaks() {
		return v.pass, halt
	}
	return v.pass, halt.Offer(dv.commitAgain(c), commitFirst)
}

// makeCommit returns the branch's new commit, and its pass. After a refusal the branch is as it was, or gone if it was new.
func (dv *Deliverer) makeCommit(
	ctx context.Context, a application, c pendingCommit, pass check.Pass,
) (string, check.Pass, error) {
	adds := c.files.Tree != c.parent.Tree
	if err := dv.readyBranch(ctx, c, adds); err != nil || !adds {
		return c.parent.Commit, pass, err
	}
	if c.replaces != "" {
		if err := dv.repo.MoveBranch(ctx, c.Name, c.parent.Commit, c.replaces); err != nil {
			return "", pass, err
		}
	}
	made, pass, err := dv.runCommit(ctx, a, c, pass)
	if err == nil {
		return made.Commit, pass, nil
	}
	repo, ctx := dv.repo, context.WithoutCancel(ctx)
	tip, undone := repo.Branch(ctx, c.Name)
	if undone == nil && c.exists {
		undone = repo.MoveBranch(ctx, c.Name, cmp.Or(c.replaces, c.parent.Commit), tip)
	} else if undone == nil {
		undone = repo.DeleteBranch(ctx, c.Name, tip)
	}
	return "", pass, cmp.Or(undone, err)
}

// readyBranch makes the branch if it is new. adds says that a commit is to follow.
func (dv *Deliverer) readyBranch(ctx context.Context, c pendingCommit, adds bool) error {
	repo := dv.repo
	// A killed command may have left its worktree, which has the branch checked out.
	if err := dv.trees.Apart(branchWorktree, journal.Integration).Discard(ctx); err != nil {
		return err
	}
	if used, err := repo.CheckedOut(ctx, c.Name); err != nil || used && adds {
		return cmp.Or[error](err, dv.notCommitted("the branch %s is checked out, and its files would not follow", c.Name).
			Hint("switch to another branch first, or commit it where you are: team apply --commit %s", dv.start.Run))
	}
	if adds {
		if err := repo.CheckIdentity(ctx); err != nil {
			return err
		}
	}
	if c.exists {
		return nil
	}
	if _, err := dv.log.Append(journal.Event{Type: journal.Branched, Branching: new(c.Branching)}); err != nil {
		return err
	}
	return repo.MoveBranch(ctx, c.Name, c.parent.Commit, "")
}

// runCommit runs the user's git commit. A hook may change what is committed, and then that is checked too.
func (dv *Deliverer) runCommit(
	ctx context.Context, a application, c pendingCommit, pass check.Pass,
) (made git.Snapshot, _ check.Pass, err error) {
	space := dv.trees.Apart(branchWorktree, journal.Integration)
	hooked, err := dv.repo.HasCommitHooks(ctx) // they may need what setup installs
	if err != nil {
		return made, pass, err
	}
	err = dv.commitThere(ctx, pass, space, c, workspace.Place{Files: c.files, Base: c.parent, Built: hooked})
	_ = space.Discard(context.WithoutCancel(ctx)) // team clean removes one that stays
	if err != nil && ctx.Err() == nil {
		err = dv.notCommitted("%v", err).
			Offer(dv.commitAgain(c).Optionally("[-m MESSAGE]"), "once that is mended")
	}
	if err == nil {
		made, err = dv.repo.Resolve(ctx, "refs/heads/"+c.Name)
	}
	if err == nil && pass.Allows(made) != nil {
		pass, err = dv.checkEdited(ctx, a, c, made)
	}
	return made, pass, err
}

// checkEdited checks a commit that a hook has edited. It is off the branch meanwhile, so that a crash cannot leave it there.
func (dv *Deliverer) checkEdited(ctx context.Context, a application, c pendingCommit, made git.Snapshot) (check.Pass, error) {
	if err := dv.repo.MoveBranch(ctx, c.Name, c.parent.Commit, made.Commit); err != nil {
		return check.Pass{}, err
	}
	pass, err := dv.checkBranch(ctx, a, c, made)
	if err != nil {
		return pass, err
	}
	return pass, dv.advanceBranch(ctx, pass, c, made)
}

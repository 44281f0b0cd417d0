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
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// Chain returns the earlier runs that this one follows, oldest first, and then this run.
func (dv *Deliverer) Chain() ([]*runstate.State, error) {
	state := dv.log.State()
	return state.Chain()
}

// CommitOnBranch commits the result on a branch of the user's, with the work of the earlier runs that this one
// follows. It leaves the user's files alone. An existing branch is accepted only if one of these runs has committed on
// it before. A new branch begins at the tip of the branch that the run was started on, even if the user has switched
// to another since. message may be "".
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

// Committed describes a branch that holds the result. Pass is the proof that its commit has passed the gates.
type Committed struct {
	journal.Branching
	Pass check.Pass
}

// pendingCommit is a commit that is about to be made on a branch.
type pendingCommit struct {
	journal.Branching
	exists bool
	parent git.Snapshot
	files  git.Snapshot
	text   string
	// earlier lists the earlier runs whose work the commit adds.
	earlier []*runstate.State

	replaces string // the branch's last commit, when this one takes its place with another message
}

func (dv *Deliverer) commitOnBranch(ctx context.Context, a application, name string) (Committed, error) {
	var v verdict
	c, err := dv.planCommit(ctx, a, name)
	var demands []journal.Carried
	for _, earlier := range c.earlier {
		demands = append(demands, check.DemandsOf(earlier))
		if earlier.Result.Doubt != "" {
			a.unverified = append(a.unverified, earlier)
		}
	}
	a.work = check.Whole(c.LeftOut...).OnBranch(demands...)
	if err == nil {
		v, err = dv.checkBranch(ctx, a, c, c.files)
	}
	if err == nil {
		c.OldFailures = new(v.Gate()).OldFailures()
		c.Commit, v.pass, err = dv.makeCommit(ctx, a, c, v.pass)
	}
	if _, halted := errors.AsType[*engine.Halt](err); err != nil && !halted && ctx.Err() == nil && dv.isLive() {
		// The run's work has passed and only the commit has failed, so the run still ends as done.
		halt := dv.notCommitted("%v", err)
		halt = halt.With(fail.HintsOf(err)...)
		return Committed{}, halt.Offer(fail.Branch.On(dv.start.Run).Asking(fail.ForBranch), "then")
	}
	c.Of = a.result.Snapshot
	if c.Commit != c.parent.Commit {
		c.Worded = engine.Digest(c.text)
	}
	recorded := engine.Look(dv.log, func(s *runstate.State) *journal.Branching { return s.Branching })
	c.Doubts = earlierDoubts(a)
	if c.exists && recorded != nil && recorded.Name == c.Name && c.Doubts == nil { // that work is on it already
		c.Doubts = recorded.Doubts
	}
	if err == nil && !reflect.DeepEqual(recorded, &c.Branching) {
		text := fmt.Sprintf("committed on branch %s as %.12s, without touching your files", c.Name, c.Commit)
		_, err = dv.log.Append(journal.Event{Type: journal.Branched, Branching: &c.Branching, Text: text})
	}
	for _, doubt := range c.Doubts {
		if err == nil {
			err = dv.log.Say(journal.Warned, "", "%s", doubt)
		}
	}
	return Committed{c.Branching, v.pass}, err
}

// earlierDoubts names the earlier runs whose doubts the result does not mention, since the user's files had them.
func earlierDoubts(a application) (lines []string) {
	const unverified = "the branch also holds the result of run %s, which is unverified: %s"
	for _, earlier := range a.unverified {
		if !strings.Contains(a.result.Doubt, earlier.Result.Doubt) {
			lines = append(lines, fmt.Sprintf(unverified, earlier.Start.Run, earlier.Result.Doubt))
		}
	}
	return lines
}

// commitAgain is how the user tries the commit again.
func (dv *Deliverer) commitAgain(c pendingCommit) fail.Action {
	return fail.Action{Verb: fail.Branch, Run: dv.start.Run, Branch: c.Name}
}

func (dv *Deliverer) isLive() bool {
	return engine.Look(dv.log, func(s *runstate.State) bool { return s.Status.Live() })
}

func (dv *Deliverer) notCommitted(format string, args ...any) *engine.Halt {
	return engine.Halted(journal.Done, "not committed: %s; the result stays %s",
		fmt.Sprintf(format, args...), dv.result().Where())
}

// planCommit finds the commit's parent. It computes the commit's files by applying to that parent the changes that
// it lacks, of this run and of the earlier runs which this one follows.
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
	for _, run := range finishedTooLate(chain, owner) {
		if !slices.Contains(c.LeftOut, run) {
			c.LeftOut = engine.Distinct(c.LeftOut, []string{run})
			const late = " is left out, since it had no result when the branch was made"
			err = cmp.Or(err, dv.note("the work of run "+run+late))
		}
	}
	if err != nil {
		return c, err
	}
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
			if step.run != dv.start.Run {
				c.earlier = append(c.earlier, step.state)
			}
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

// finishedTooLate lists the runs before the one at index owner that had no result yet when that one committed.
func finishedTooLate(chain []*runstate.State, owner int) (runs []string) {
	for _, s := range chain[:max(owner, 0)] {
		first := slices.IndexFunc(s.Events, func(e journal.Event) bool { return e.Type == journal.Produced })
		if first >= 0 && s.Events[first].Time.After(chain[owner].Last("", journal.Branched).Time) {
			runs = append(runs, s.Start.Run)
		}
	}
	return runs
}

// findBranch returns the commit that the new one goes on. owner is the index in chain of the latest run whose work
// the branch holds, or -1. An existing branch is judged by what it contains, because the user may have reused its
// name.
func (dv *Deliverer) findBranch(
	ctx context.Context, a application, chain []*runstate.State, c *pendingCommit,
) (tip string, owner int, err error) {
	tip, err = dv.repo.Branch(ctx, c.Name)
	if err != nil {
		return "", -1, err
	}
	// named is the latest run that has committed on a branch of this name.
	var named *runstate.State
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

// canGoOn reports whether it is safe to commit on a branch that the run made, although the branch lacks the run's
// recorded commit or its work. It is safe if the branch is back where it began, if the work was reverted on it, or
// if a crash kept the commit out of the journal.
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

// layOn applies a run's change to files. If that conflicts, it tries the change as it was written to the user's
// files. That version may fit, because it was merged with edits of the user's which they may have committed since.
func (dv *Deliverer) layOn(ctx context.Context, files git.Snapshot, step change) (git.Merge, error) {
	merge, err := dv.repo.Replay(ctx, files.Commit, step.from.Commit, step.result.Commit)
	if err != nil || len(merge.Conflicts) == 0 || len(step.applied) != 1 || step.applied[0].Of != step.result.Snapshot {
		return merge, err
	}
	return dv.repo.Replay(ctx, files.Commit, step.applied[0].Before.Commit, step.applied[0].After.Commit)
}

// change is what one run changed, in a series of runs that follow each other.
type change struct {
	run     string
	from    git.Snapshot
	result  journal.Result
	applied []journal.Delivery
	state   *runstate.State
}

// changesOf lists what each run of the chain changed, without the work that the branch has already. That is
// everything up to the last commit of the run at index owner, or nothing if owner is -1.
func changesOf(chain []*runstate.State, owner int) (changes []change) {
	for i, s := range chain {
		if s.Result == nil {
			continue
		}
		from := s.Start.Base
		// The first run's base may include the work of a run that was forgotten. Starting from the user's files
		// keeps that work in.
		if i == 0 {
			from = s.Start.Files()
		}
		if i == owner {
			changes, from = nil, s.Branching.Of
		}
		changes = append(changes, change{s.Start.Run, from, *s.Result, s.Applied, s})
	}
	return slices.DeleteFunc(changes, func(c change) bool { return c.from.Tree == c.result.Tree })
}

// checkBranch checks exactly these files as the branch's next commit. It returns a *Halt if they do not pass.
func (dv *Deliverer) checkBranch(
	ctx context.Context, a application, c pendingCommit, files git.Snapshot,
) (verdict, error) {
	next := candidate{files: files, onto: c.parent}
	if files.Tree != a.result.Tree {
		next.news = "the branch's files differ from those that were checked: gating them"
	}
	v, err := dv.check(ctx, a, next)
	if err != nil || v.passed {
		return v, err
	}
	const commitFirst = "if the change needs files that you have not committed, commit them, then"
	halt := dv.withOutput(dv.notCommitted("on the branch %s", v.Trouble()), v)
	if v.Leaks() {
		return v, halt
	}
	return v, halt.Offer(dv.commitAgain(c), commitFirst)
}

// makeCommit returns the branch's new commit, and the check.Pass for it. If the commit fails, or what a hook
// changed in it fails the gates, the branch is put back as it was, or deleted if it was new.
func (dv *Deliverer) makeCommit(
	ctx context.Context, a application, c pendingCommit, pass check.Pass,
) (string, check.Pass, error) {
	adds := c.files.Tree != c.parent.Tree
	if err := dv.readyBranch(ctx, c, adds); err != nil || !adds {
		return c.parent.Commit, pass, err
	}
	commit, pass, err := dv.runCommit(ctx, a, c, pass)
	if err != nil && !c.exists {
		err = cmp.Or(dv.repo.DeleteBranch(context.WithoutCancel(ctx), c.Name, c.parent.Commit), err)
	}
	return commit, pass, err
}

// readyBranch creates the branch if it is new. adds says that a commit will be added to it.
func (dv *Deliverer) readyBranch(ctx context.Context, c pendingCommit, adds bool) error {
	repo := dv.repo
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

// runCommit runs the user's hooks and then commits. A hook may change what is committed, and then that is checked too.
func (dv *Deliverer) runCommit(
	ctx context.Context, a application, c pendingCommit, pass check.Pass,
) (string, check.Pass, error) {
	refused := func(err error) error {
		if err == nil || ctx.Err() != nil {
			return err
		}
		return dv.notCommitted("%v", err).
			Offer(dv.commitAgain(c).Optionally("[-m MESSAGE]"), "once that is mended")
	}
	on := git.Head{Branch: c.Name, Commit: c.parent.Commit}
	draft, err := dv.trees.RunCommitHooks(ctx, on, c.parent, dv.masked(git.Draft{Files: c.files, Message: c.text}))
	if err != nil {
		return "", pass, refused(err)
	}
	if pass.Allows(draft.Files) != nil {
		v, err := dv.checkBranch(ctx, a, c, draft.Files)
		if err != nil {
			return "", v.pass, err
		}
		pass = v.pass
	}
	commit, err := dv.commitThere(ctx, c, checkedDraft{draft, pass})
	return commit, pass, refused(err)
}

package publish

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
)

// askAboutOthers lets no commit of the user's be published without their word. Of those that are public already,
// it warns if a new pull request would show them.
func (p *publisher) askAboutOthers(ctx context.Context, base string) error {
	t := p.target
	others, err := p.usersCommits(ctx, base)
	if err != nil || len(others) == 0 {
		return err
	}
	public, err := p.publicCommits(ctx)
	if err != nil {
		return err
	}
	unpushed, err := p.usersCommits(ctx, append(public, base)...)
	switch {
	case err != nil:
		return err
	case len(unpushed) > 0:
		return p.askToPush(ctx, unpushed, base)
	case p.pull.Number != 0 && p.pull.Base.Ref == t.base:
		return nil
	}
	const shown = "the pull request is against %s, so it also has %s: %s"
	count := render.Count(len(others), "other commit")
	return p.log.Say(journal.Warned, "", shown, t.base, count, render.Few(lines(others)))
}

// publicCommits are those that the two repositories are known to have. A third remote may be a private one.
func (p *publisher) publicCommits(ctx context.Context) ([]string, error) {
	t := p.target
	pushed, pushedErr := p.repo.Reached(ctx, t.remote, t.pushed)
	inBase, baseErr := p.repo.Reached(ctx, t.baseRemote, t.inBase)
	public := slices.Concat(pushed, inBase)
	if p.start.Source.IsPull() {
		public = append(public, p.start.Head)
	}
	return public, cmp.Or(pushedErr, baseErr)
}

// usersCommits returns the commits of the branch that none of these has, and that no run of the chain has made.
func (p *publisher) usersCommits(ctx context.Context, beyond ...string) ([]git.Summary, error) {
	commits, err := p.repo.Beyond(ctx, p.branch.Commit, beyond)
	if err != nil {
		return nil, err
	}
	ours, err := p.ownCommits(ctx)
	return slices.DeleteFunc(commits, func(c git.Summary) bool { return slices.Contains(ours, c.Commit) }), err
}

// ownCommits are those that the chain has made. The journal also names a branch's last commit where a run had nothing
// to add. That is the user's if it is not the first for that result, or if the branch which it began from has it.
func (p *publisher) ownCommits(ctx context.Context) (ours []string, err error) {
	began := p.start.Destination().Commit
	if p.branch.From != "" && !p.start.Source.IsPull() {
		tip, err := p.repo.Branch(ctx, p.branch.From)
		if err != nil {
			return nil, err
		}
		began = cmp.Or(tip, began)
	}
	for _, s := range p.chain {
		seen := map[[2]string]bool{} // by branch and result
		for _, e := range s.Events {
			if e.Type == journal.Committed {
				ours = append(ours, e.Delivery.Commit)
			}
			b := e.Branching
			if b == nil {
				continue
			}
			key := [2]string{b.Name, b.Of.Tree}
			if b.Commit == "" { // the branch is made anew
				maps.DeleteFunc(seen, func(other [2]string, _ bool) bool { return other[0] == b.Name })
			}
			if b.Commit == "" || seen[key] {
				continue
			}
			seen[key] = true
			found, err := p.repo.Descends(ctx, began, b.Commit)
			if err != nil {
				return nil, err
			}
			if !found {
				ours = append(ours, b.Commit)
			}
		}
	}
	return ours, nil
}

// askToPush returns nil if the user agrees. Otherwise its hints leave the push of those commits to the user's own git.
func (p *publisher) askToPush(ctx context.Context, unpushed []git.Summary, base string) error {
	const mostShown = 20
	t := p.target
	leak, err := p.checks.FirstLeakIn(ctx, p.branch.Commit)
	if err != nil || leak != nil { // the push itself refuses a secret, and no hint may lead around that
		return err
	}
	listed := lines(unpushed)
	if len(listed) > mostShown {
		listed = append(listed[:mostShown], fmt.Sprintf("and %d more", len(listed)-mostShown))
	}
	news := fmt.Sprintf("branch %s has %s of yours that %s lacks:\n  %s",
		p.branch.Name, render.Count(len(unpushed), "commit"), t.remote, strings.Join(listed, "\n  "))
	if p.wish.Agrees("The " + news + "\nPush your commits too?") {
		return nil
	}
	refusal := fail.New(fail.NeedsPerson, "nothing was pushed, since %s", news)
	alone, err := p.pushOfOwnBranch(ctx, unpushed, base)
	if err != nil {
		return err
	}
	if alone != "" {
		refusal = refusal.Hint("to push them first, outside the pull request: %s", alone)
	}
	return refusal.Hint("to push them as part of the pull request: %s", pushCommand(t.remote, p.branch.Name, t.branch)).
		Offer(p.again(), "then")
}

// pushOfOwnBranch returns the command that pushes the branch which the work began from. It returns "" if that would
// not take the commits out of the pull request, would be rejected, or would publish the work without one.
func (p *publisher) pushOfOwnBranch(ctx context.Context, unpushed []git.Summary, base string) (string, error) {
	t, from := p.target, p.branch.From
	if from == "" || p.start.Source.IsPull() || t.remote != t.baseRemote {
		return "", nil
	}
	tip, err := p.repo.Branch(ctx, from)
	if err != nil || tip != unpushed[0].Commit {
		return "", err
	}
	ours, err := p.ownCommits(ctx)
	if err != nil {
		return "", err
	}
	holdsWork := tip == p.branch.Commit
	for _, commit := range ours {
		holds, _ := p.repo.Descends(ctx, tip, commit) // the next call reports what is wrong with git
		holdsWork = holdsWork || holds
	}
	ahead, err := p.repo.Descends(ctx, tip, base)
	switch {
	case err != nil || holdsWork:
		return "", err
	case t.isFallback, ahead && t.base == from: // once it is there, it is the base
		return pushCommand(t.remote, from, from), nil
	}
	return "", nil
}

func pushCommand(remote, local, there string) string {
	refspec := local
	if there != local {
		refspec += ":" + there
	}
	return "git push " + sanitize.ShellQuote(remote) + " " + sanitize.ShellQuote(refspec)
}

func lines(commits []git.Summary) (all []string) {
	for _, c := range commits {
		all = append(all, fmt.Sprintf("%.12s %s", c.Commit, sanitize.Line(c.Subject, 72)))
	}
	return all
}

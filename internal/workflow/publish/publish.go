// Package publish takes a run's result to a pull request. Nothing else in team pushes.
//
// Each step can be repeated, so a command that was cut off is finished by giving it again.
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/github"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
)

// Wish is what the user asks for. Every part is optional.
type Wish struct {
	Branch, Message string
	Draft, DryRun   bool
}

// Result is the JSON that team pr prints.
type Result struct {
	Run    string  `json:"run"`
	URL    *string `json:"url"` // null for a dry run
	Branch string  `json:"branch"`
	Commit string  `json:"commit"`
	Title  string  `json:"title"`
	Body   string  `json:"body"`
	Draft  bool    `json:"draft"`
}

// publisher is one go at it.
type publisher struct {
	log      *engine.Journal
	start    *journal.Start
	repo     *git.Repo
	world    engine.World
	delivery *deliver.Deliverer
	gh       github.Client
	chain    []*runstate.State // the runs that this one follows, and last itself
	wish     Wish

	branch  deliver.Committed
	earlier journal.Publication // the chain's latest for this branch, or zero
	target  target
	pull    github.Pull // the one that is open already, or zero
}

// Publish commits the result if need be, pushes it, and opens or updates its pull request.
func Publish(ctx context.Context, parts workflow.Parts, wish Wish) (none Result, _ error) {
	r := parts.Run
	p := &publisher{
		log: r.Journal, start: &r.Start, repo: r.Repo, world: r.World,
		delivery: parts.Delivery, wish: wish, gh: github.Client{Dir: r.Project, Env: git.CleanEnv(r.World.Env)}}
	result, err := parts.Delivery.Result()
	if err == nil {
		p.chain, err = parts.Delivery.Chain()
	}
	if err != nil {
		return none, err
	}
	if doubts := p.doubts(); len(doubts) > 0 && !wish.Draft {
		return none, fail.New(fail.NeedsPerson, "the work is not verified: %s", strings.Join(doubts, "; ")).
			Offer(fail.Draft.On(r.Run), "to open it as a draft that says so")
	}
	secrets, err := parts.Trees.Project.Secrets(ctx)
	if err != nil {
		return none, err
	}
	name, err := p.branchName(ctx, secrets.Mask(cmp.Or(wish.Message, result.Message)))
	if err == nil && !wish.DryRun { // first, so that a missing login leaves no branch behind
		err = p.findTarget(ctx, name)
	}
	if err == nil {
		p.branch, err = parts.Delivery.CommitOnBranch(ctx, name, wish.Message)
	}
	if err != nil {
		return none, err
	}
	out, err := p.describe(ctx)
	if err != nil || wish.DryRun {
		return out, err
	}
	if err := p.push(ctx); err != nil {
		return none, err
	}
	published, err := p.propose(ctx, out)
	if err != nil {
		return none, fail.New(fail.Failed, "the branch is pushed, but its pull request is not written: %w", err).
			Offer(fail.Pull.On(r.Run), "try again")
	}
	out.URL, out.Draft = &published.URL, published.Draft
	return out, r.WriteReport()
}

// branchName is the one that was asked for, else the chain's, else a new one made of the message's subject.
func (p *publisher) branchName(ctx context.Context, message string) (string, error) {
	if p.wish.Branch != "" {
		return p.wish.Branch, nil
	}
	for _, s := range slices.Backward(p.chain) {
		if s.Branching != nil {
			return s.Branching.Name, nil
		}
	}
	subject, _, _ := strings.Cut(strings.ToLower(message), "\n")
	words := strings.FieldsFunc(subject, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(append(words[:min(len(words), 6)], p.start.Run[len(p.start.Run)-3:]), "-")
	if p.repo.CheckNewBranch(ctx, "team/"+name) == nil {
		return "team/" + name, nil
	}
	return "team-" + p.start.Run + "-pr", context.Cause(ctx)
}

// target is where the branch goes.
type target struct {
	repo          github.Repo
	defaultBranch string
	baseRemote    string // the remote that is repo, or ""
	remote        string // that is pushed to
	branch        string // there
	head          string // OWNER:BRANCH
}

// findTarget also finds the pull request that the branch has already.
func (p *publisher) findTarget(ctx context.Context, name string) (err error) {
	for _, s := range p.chain {
		if s.Publication != nil && s.Publication.Branch == name {
			p.earlier = *s.Publication
		}
	}
	number := p.earlier.Number
	if source := p.start.Source; source.IsPull() {
		p.target, number = target{repo: source.Repo, remote: source.Remote, branch: source.Branch}, source.Number
	} else if p.target, err = p.projectTarget(ctx, name); err != nil {
		return err
	}
	if number == 0 {
		return nil
	}
	if p.pull, err = p.gh.Pull(ctx, p.target.repo, number); err == nil && p.pull.State != "open" {
		closed := fail.New(fail.NeedsPerson, "pull request #%d is closed, so nothing was pushed", number)
		if p.start.Source.IsPull() {
			return closed.Offer(fail.Apply.On(p.start.Run), "reopen it, or take the result into your files")
		}
		return closed.Offer(fail.Pull.On(p.start.Run).Asking(fail.ForBranch), "to open another")
	}
	return err
}

func (p *publisher) projectTarget(ctx context.Context, name string) (t target, err error) {
	remotes, err := p.repo.Remotes(ctx)
	if err == nil {
		t.repo, t.defaultBranch, err = p.gh.Project(ctx)
	}
	if err != nil {
		return t, err
	}
	if i := slices.IndexFunc(remotes, func(r git.Remote) bool { return t.repo.Is(r.URL) }); i >= 0 {
		t.baseRemote = remotes[i].Name
	}
	fork := github.Repo{Name: cmp.Or(github.NameIn(remotes[0].PushURL), t.repo.Name)}
	t.remote, t.branch, t.head = remotes[0].Name, name, fork.Owner()+":"+name
	return t, nil
}

func (p *publisher) push(ctx context.Context) (err error) {
	t := p.target
	if p.pull.Number == 0 {
		if err := p.checkFirstPush(ctx); err != nil {
			return err
		}
	}
	if p.wish.Draft && p.pull.Number != 0 && !p.pull.Draft { // before the push, so that it is never ready with this work
		if err := p.gh.MakeDraft(ctx, t.repo, p.pull); err != nil {
			return err
		}
		p.pull.Draft = true
	}
	err = p.delivery.Push(ctx, p.branch.Pass, p.branch.Commit, t.remote, t.branch)
	if leak, leaks := errors.AsType[*check.LeakingCommit](err); leaks {
		return fail.New(fail.NeedsPerson, "nothing was pushed, since %w", leak).
			Offer(fail.Pull.On(p.start.Run).Asking(fail.ForBranch),
				"to push the result without that commit, name a new branch")
	}
	if errors.Is(err, git.ErrBehind) {
		return fail.New(fail.NeedsPerson, "the push was rejected, since %s has new commits on %s; the result stays on branch %s",
			t.branch, t.remote, p.branch.Name).
			Offer(fail.Pull.On(p.start.Run),
				"merge them into that branch with git pull --no-rebase %s %s, then", t.remote, t.branch)
	}
	if errors.Is(err, git.ErrPushRefused) && ctx.Err() == nil {
		return fail.New(fail.NeedsPerson, "nothing was pushed, since %w", err).
			Offer(fail.Pull.On(p.start.Run), "the result stays on branch %s; once that is mended", p.branch.Name)
	}
	return p.pushFailed(ctx, err)
}

func (p *publisher) pushFailed(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fail.New(fail.NeedsPerson, "the push failed, and the result stays on branch %s: %w", p.branch.Name, err).
		Hint("git cannot ask for a password here; to let it use gh's login: gh auth setup-git").
		Offer(fail.Pull.On(p.start.Run), "once that is mended")
}

// checkFirstPush refuses to add to a remote branch that only happens to have the name.
// One that holds a commit of the chain's is ours, from a command that was cut off, and may have its pull request.
func (p *publisher) checkFirstPush(ctx context.Context) error {
	t := p.target
	there, err := p.repo.RemoteBranch(ctx, t.remote, t.branch)
	if err != nil || there == "" {
		return p.pushFailed(ctx, err)
	}
	ours := there == p.branch.Commit
	for _, s := range p.chain {
		ours = ours || slices.ContainsFunc(s.Events, func(e journal.Event) bool {
			return e.Branching != nil && e.Branching.Commit == there
		})
	}
	if !ours {
		return fail.New(fail.NeedsPerson, "%s has a branch %s already, so nothing was pushed", t.remote, t.branch).
			Offer(fail.Pull.On(p.start.Run).Asking(fail.ForBranch), "give it another name")
	}
	p.pull, err = p.gh.PullOf(ctx, t.repo, t.head)
	return err
}

// propose opens the pull request, or brings it up to date. A title or a description that a person wrote stays.
func (p *publisher) propose(ctx context.Context, out Result) (published journal.Publication, err error) {
	repo, pull, verb := p.target.repo, p.pull, "updated"
	published = p.earlier
	switch {
	case pull.Number == 0:
		var base string
		if base, err = p.baseBranch(ctx); err != nil {
			return published, err
		}
		proposal := github.Proposal{Title: out.Title, Body: out.Body, Head: p.target.head, Base: base, Draft: out.Draft}
		pull, err = p.gh.Open(ctx, repo, proposal)
		verb, published.Title, published.Body = "opened", out.Title, digest(out.Body)
	case digest(pull.Body) == p.earlier.Body || digest(pull.Body) == digest(out.Body):
		if pull.Title != p.earlier.Title {
			out.Title = pull.Title
		} else {
			published.Title = out.Title
		}
		_, err = p.gh.Edit(ctx, repo, pull.Number, out.Title, out.Body)
		published.Body = digest(out.Body)
	default:
		published.Comment, err = p.gh.Say(ctx, repo, pull.Number, p.earlier.Comment, out.Body)
	}
	if err != nil {
		return published, err
	}
	published.Repo, published.Branch = repo, p.branch.Name
	published.Number, published.URL, published.Draft = pull.Number, pull.URL, pull.Draft
	text := fmt.Sprintf("pull request #%d is %s, with %.12s", pull.Number, verb, p.branch.Commit)
	_, err = p.log.Append(journal.Event{Type: journal.Published, Publication: &published, Text: text})
	return published, err
}

// digest is the same for a text before and after GitHub has stored it.
func digest(body string) string {
	return engine.Digest(strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n")))
}

// baseBranch is the branch that the work began from if the repository has it, and otherwise its default one.
func (p *publisher) baseBranch(ctx context.Context) (string, error) {
	t, from := p.target, p.branch.From
	if from == "" || from == t.defaultBranch || t.baseRemote == "" {
		return t.defaultBranch, nil
	}
	there, err := p.repo.RemoteBranch(ctx, t.baseRemote, from)
	if err != nil || there != "" {
		return from, err
	}
	const unpushed = "your branch %s is not on %s, so the pull request is against %s and has that branch's commits too"
	return t.defaultBranch, p.log.Say(journal.Warned, "", unpushed, from, t.baseRemote, t.defaultBranch)
}

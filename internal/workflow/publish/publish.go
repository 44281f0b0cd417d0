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
	"agent-team/internal/sanitize"
	"agent-team/internal/workflow"
)

// Wish is what the user asks for. Every name and text is optional.
type Wish struct {
	Branch, Base, Message string
	Draft, DryRun         bool

	Agrees func(question string) bool // asks the user; it must be set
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
	checks   *check.Checker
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
		log: r.Journal, start: &r.Start, repo: r.Repo, world: r.World, wish: wish,
		delivery: parts.Delivery, checks: parts.Checks, gh: github.Client{Dir: r.Project, Env: git.CleanEnv(r.World.Env)}}
	result, err := parts.Delivery.Result()
	if err == nil {
		p.chain, err = parts.Delivery.Chain()
	}
	if err != nil {
		return none, err
	}
	if doubts := p.doubts(); len(doubts) > 0 && !wish.Draft {
		return none, fail.New(fail.NeedsPerson, "the work is not verified: %s", strings.Join(doubts, "; ")).
			Offer(p.command(fail.Draft), "to open it as a draft that says so")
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
	if err == nil { // again, since it now has that commit
		p.chain, err = parts.Delivery.Chain()
	}
	if err != nil {
		return none, err
	}
	out, comment, err := p.describe(ctx)
	if err != nil || wish.DryRun {
		return out, err
	}
	if err := p.push(ctx); err != nil {
		return none, err
	}
	published, err := p.propose(ctx, out, comment)
	if err != nil {
		return none, fail.New(fail.Failed, "the branch is pushed, but its pull request is not written: %w", err).
			Offer(p.again(), "try again")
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

// again is the command that was given, for a hint.
func (p *publisher) again() fail.Action {
	if p.wish.Draft {
		return p.command(fail.Draft)
	}
	return p.command(fail.Pull)
}

// command is the verb's action on this run, with the base that the user chose.
func (p *publisher) command(verb fail.Verb) fail.Action {
	action := verb.On(p.start.Run)
	if p.wish.Base != "" {
		return action.Optionally("--base " + sanitize.ShellQuote(p.wish.Base))
	}
	return action
}

func (p *publisher) push(ctx context.Context) (err error) {
	t := p.target
	if p.pull.Number == 0 {
		if err := p.checkFirstPush(ctx); err != nil {
			return err
		}
	}
	base, err := p.baseCommit(ctx)
	if err == nil {
		err = p.askAboutOthers(ctx, base)
	}
	if err != nil {
		return err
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
			Offer(p.again().Asking(fail.ForBranch), "to push the result without that commit, name a new branch")
	}
	if errors.Is(err, git.ErrBehind) {
		return fail.New(fail.NeedsPerson, "the push was rejected, since %s has new commits on %s; the result stays on branch %s",
			t.branch, t.remote, p.branch.Name).
			Offer(p.again(),
				"merge them into that branch with git pull --no-rebase %s %s, then", t.remote, t.branch)
	}
	if errors.Is(err, git.ErrPushRefused) && ctx.Err() == nil {
		return fail.New(fail.NeedsPerson, "nothing was pushed, since %w", err).
			Offer(p.again(), "the result stays on branch %s; once that is mended", p.branch.Name)
	}
	return p.pushFailed(ctx, err)
}

func (p *publisher) pushFailed(ctx context.Context, err error) error {
	return p.remoteFailed(ctx, "the push failed, and the result stays on branch "+p.branch.Name, err)
}

// remoteFailed words an error of git's with the hint for its cause. err may be nil.
func (p *publisher) remoteFailed(ctx context.Context, outcome string, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	failure := fail.New(fail.NeedsPerson, "%s: %w", outcome, err)
	if hint := hintFor(err.Error(), sanitize.ShellQuote(p.target.remote), p.again().Command()); hint != "" {
		failure = failure.Hint("%s", hint)
	}
	return failure.Offer(p.again(), "once that is mended")
}

// checkFirstPush refuses to add to a remote branch that only happens to have the name.
// One that holds a commit of the chain's is ours, from a command that was cut off, and may have its pull request.
func (p *publisher) checkFirstPush(ctx context.Context) (err error) {
	t := p.target
	there := t.pushed[t.branch]
	if there == "" {
		return nil
	}
	ours := there == p.branch.Commit
	for _, s := range p.chain {
		ours = ours || slices.ContainsFunc(s.Events, func(e journal.Event) bool {
			return e.Branching != nil && e.Branching.Commit == there
		})
	}
	if !ours {
		return fail.New(fail.NeedsPerson, "%s has a branch %s already, so nothing was pushed", t.remote, t.branch).
			Offer(p.again().Asking(fail.ForBranch), "give it another name")
	}
	p.pull, err = p.gh.PullOf(ctx, t.repo, t.head)
	return err
}

// propose opens the pull request, or brings it up to date. A title or a description that a person wrote stays,
// and the comment is written instead.
func (p *publisher) propose(ctx context.Context, out Result, comment string) (_ journal.Publication, err error) {
	repo, pull, verb := p.target.repo, p.pull, "updated"
	published := p.earlier
	if pull.Number != 0 && p.wish.Base != "" && p.wish.Base != pull.Base.Ref {
		if _, err := p.gh.Edit(ctx, repo, pull.Number, github.Proposal{Base: p.wish.Base}); err != nil {
			return published, err
		}
	}
	switch {
	case pull.Number == 0:
		t := p.target
		proposal := github.Proposal{
			Title: out.Title, Body: out.Body, Head: t.head, HeadRepo: t.fork, Base: t.base, Draft: out.Draft,
		}
		pull, err = p.gh.Open(ctx, repo, proposal)
		verb, published.Title, published.Body = "opened", out.Title, digest(out.Body)
	case digest(pull.Body) == p.earlier.Body || digest(pull.Body) == digest(out.Body):
		if pull.Title != p.earlier.Title {
			out.Title = pull.Title
		} else {
			published.Title = out.Title
		}
		_, err = p.gh.Edit(ctx, repo, pull.Number, github.Proposal{Title: out.Title, Body: out.Body})
		published.Body = digest(out.Body)
	default:
		published.Comment, err = p.gh.Say(ctx, repo, pull.Number, p.earlier.Comment, comment)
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

package publish

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/github"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// target is where the branch goes.
type target struct {
	repo   github.Repo // that has the pull request
	remote string      // that is pushed to: a name, or a URL
	branch string      // there
	head   string      // OWNER:BRANCH
	fork   string      // the OWNER/NAME of remote, where head does not tell it from repo

	baseRemote string // that is repo: a name, or a URL
	base       string // the branch there that the pull request is against
	isFallback bool   // base is the default branch, since the repository lacks the user's

	pushed, inBase git.Heads // the branches of remote and of baseRemote, as they are now
}

// findTarget also finds the pull request that the branch has already.
func (p *publisher) findTarget(ctx context.Context, name string) error {
	var from string
	from, p.earlier = p.pastOf(name)
	remotes, err := p.repo.Remotes(ctx)
	if err != nil {
		return err
	}
	tracked, err := p.repo.Upstream(ctx, from)
	if err != nil {
		return err
	}
	t, number, defaultBranch := &p.target, p.earlier.Number, ""
	if source := p.start.Source; source.IsPull() {
		t.repo, t.remote, t.branch, number = source.Repo, source.Remote, source.Branch, source.Number
	} else {
		t.repo, defaultBranch, err = p.gh.Project(ctx)
		if err != nil {
			return err
		}
		pushedTo := cmp.Or(github.NameIn(remotes[0].PushURL), t.repo.Name)
		t.repo = cmp.Or(p.earlier.Repo, baseRepo(t.repo, remotes, tracked.Remote))
		t.remote, t.branch = remotes[0].Name, name
		if err := p.nameHead(ctx, pushedTo); err != nil {
			return err
		}
	}
	t.baseRemote = remoteOf(t.repo, remotes)
	if err := p.findPull(ctx, number); err != nil {
		return err
	}
	if err := p.readHeads(ctx, remotes); err != nil {
		return p.remoteFailed(ctx, "nothing was pushed, since the remote could not be read", err)
	}
	err = p.chooseBase(p.pull.Base.Ref, tracked.Branch, from, defaultBranch)
	t.isFallback = p.wish.Base == "" && number == 0 && t.base != tracked.Branch && t.base != from
	return err
}

// pastOf returns the user's branch that the named one began from, and the chain's latest publication of it, or zero.
func (p *publisher) pastOf(name string) (from string, latest journal.Publication) {
	from = p.start.Destination().Branch
	for _, s := range p.chain {
		if s.Publication != nil && s.Publication.Branch == name {
			latest = *s.Publication
		}
		if s.Branching != nil && s.Branching.Name == name {
			from = s.Branching.From
		}
	}
	return from, latest
}

// nameHead words the branch as GitHub takes it, given the OWNER/NAME in the URL that is pushed to.
func (p *publisher) nameHead(ctx context.Context, pushedTo string) (err error) {
	t := &p.target
	isFork := func() bool { return !strings.EqualFold(pushedTo, t.repo.Name) }
	if isFork() {
		pushedTo, err = p.gh.PresentName(ctx, github.Repo{Host: t.repo.Host, Name: pushedTo})
	}
	owner := github.Repo{Name: pushedTo}.Owner()
	t.head = owner + ":" + t.branch
	if isFork() && strings.EqualFold(owner, t.repo.Owner()) {
		t.fork = pushedTo
	}
	return err
}

// likelyRepo is for a dry run, which has no target. It returns the repository that would have the pull request.
// It finds none without a remote, gh or a login, which a dry run does not need.
func (p *publisher) likelyRepo(ctx context.Context) (repo github.Repo, found bool) {
	from, earlier := p.pastOf(p.branch.Name)
	remotes, remotesErr := p.repo.Remotes(ctx)
	tracked, trackedErr := p.repo.Upstream(ctx, from)
	if remotesErr != nil || trackedErr != nil {
		return repo, false
	}
	project, _, err := p.gh.Project(ctx)
	return cmp.Or(earlier.Repo, baseRepo(project, remotes, tracked.Remote)), err == nil
}

// baseRepo is the project as gh knows it, unless the user's branch tracks another repository on its host than
// the one that they push to, as in a fork whose parent gh was not told of.
func baseRepo(project github.Repo, remotes []git.Remote, tracked string) github.Repo {
	for _, remote := range remotes[1:] {
		name := github.NameIn(remote.URL)
		host, _, _ := strings.Cut(remote.URL, name)
		onHost := strings.Contains(host, project.Host) || strings.HasPrefix(remotes[0].URL, host) // ssh has aliases
		if remote.Name == tracked && name != "" && onHost && !project.Is(remote.URL) {
			return github.Repo{Host: project.Host, Name: name}
		}
	}
	return project
}

// remoteOf returns the remote that is the repository. Where the user has only a fork of it, that is a URL like
// the fork's, with which the same credentials go.
func remoteOf(repo github.Repo, remotes []git.Remote) string {
	i := slices.IndexFunc(remotes, func(r git.Remote) bool { return repo.Is(r.URL) })
	if i >= 0 {
		return remotes[i].Name
	}
	url := remotes[0].URL
	fork := github.NameIn(url)
	at := strings.LastIndex(url, fork)
	if fork == "" || at < 0 {
		return remotes[0].Name
	}
	return url[:at] + repo.Name + url[at+len(fork):]
}

// findPull reads the pull request with this number, which must be open. With 0 there is none yet.
func (p *publisher) findPull(ctx context.Context, number int) (err error) {
	if number == 0 {
		return nil
	}
	p.pull, err = p.gh.Pull(ctx, p.target.repo, number)
	if err != nil || p.pull.State == "open" {
		return err
	}
	closed := fail.New(fail.NeedsPerson, "pull request #%d is closed, so nothing was pushed", number)
	if p.start.Source.IsPull() {
		return closed.Offer(fail.Apply.On(p.start.Run), "reopen it, or take the result into your files")
	}
	return closed.Offer(p.again().Asking(fail.ForBranch), "to open another")
}

func (p *publisher) readHeads(ctx context.Context, remotes []git.Remote) (err error) {
	t := &p.target
	pushedTo := t.remote
	for _, remote := range remotes {
		if remote.Name == t.remote && remote.PushURL != remote.URL {
			pushedTo = remote.PushURL
		}
	}
	t.pushed, err = p.repo.RemoteHeads(ctx, pushedTo)
	t.inBase = t.pushed
	if err == nil && t.baseRemote != pushedTo {
		t.inBase, err = p.repo.RemoteHeads(ctx, t.baseRemote)
	}
	return err
}

// chooseBase takes the branch that was asked for, or else the first of the candidates that the repository has.
func (p *publisher) chooseBase(candidates ...string) error {
	t := &p.target
	if p.wish.Base != "" {
		candidates = []string{p.wish.Base}
	}
	for _, name := range candidates {
		if t.inBase[name] != "" {
			t.base = name
			return nil
		}
	}
	if len(t.inBase) == 0 {
		return fail.Usage("%s has no branch yet for a pull request to be against", t.repo.Name).
			Hint("push yours first: git push %s HEAD", t.remote)
	}
	return fail.Usage("%s has no branch %s", t.repo.Name, cmp.Or(p.wish.Base, "that yours tracks")).
		Hint("name one of %s: team pr %s --base BRANCH", render.Few(slices.Sorted(maps.Keys(t.inBase))), p.start.Run)
}

// baseCommit returns the commit of the base, which it fetches if others have pushed since the user last did.
// It refuses a new pull request that would be empty, as GitHub would after the push.
func (p *publisher) baseCommit(ctx context.Context) (string, error) {
	t := p.target
	base, err := p.repo.Resolve(ctx, t.inBase[t.base])
	if err != nil {
		base, err = p.repo.Fetch(ctx, t.baseRemote, "refs/heads/"+t.base)
	}
	if err != nil {
		return "", p.pushFailed(ctx, err)
	}
	isThere, err := p.repo.Descends(ctx, base.Commit, p.branch.Commit)
	if isThere && p.pull.Number == 0 {
		const empty = "%s of %s has all of branch %s already, so nothing was pushed"
		return "", fail.Usage(empty, t.base, t.repo.Name, p.branch.Name).
			Hint("to propose it for another branch: team pr %s --base BRANCH", p.start.Run)
	}
	return base.Commit, err
}

package start

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/cli/launch"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/github"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
)

// request is what GitHub has on an issue or a pull request.
type request struct {
	Source   journal.Source
	Issue    github.Issue
	Comments []github.Comment
	Reviews  []github.Comment
	Threads  []github.Thread
	Failures []github.Failure
	Unread   []string // what GitHub would not tell this login
}

// addFrom adds to the order's task the issue or the pull request that name stands for.
func (g Group) addFrom(ctx context.Context, order *launch.Order, name string) error {
	gh := github.Client{Dir: order.Repo.Root, Env: git.CleanEnv(g.Place.Env)}
	if !strings.Contains(name, "://") {
		if _, err := order.Repo.Remotes(ctx); err != nil {
			return err
		}
	}
	repo, number, err := gh.Locate(ctx, name)
	if err != nil {
		return err
	}
	var r request
	if r.Issue, err = gh.Issue(ctx, repo, number); err != nil {
		return err
	}
	r.Source = journal.Source{Repo: repo, Number: number}
	template := "from-issue"
	if r.Issue.PullRequest != nil {
		template, err = "from-pull", readPull(ctx, gh, order, &r)
	}
	if err == nil {
		r.Comments, err = gh.Comments(ctx, repo, r.Issue)
	}
	if err == nil {
		err = keepRightWords(ctx, gh, order, &r)
	}
	if err != nil {
		return err
	}
	if strings.Contains(name, "://") && !isProject(ctx, gh, repo) {
		order.Options.FromOutsider = true // who can write there may be unable to write here
	}
	if r.Issue.State != "open" {
		g.IO.Say("warning: #%d is %s", number, r.Issue.State)
	}
	text, err := render.Text(template, r)
	if text = sanitize.Text(text); err == nil && len(order.Task)+len(text) > launch.MaxTask/2 {
		file := attachments(order.Attachments).add("github.md", []byte(text))
		text, err = render.Text("from-long", struct{ Title, File string }{render.Title(text), file})
	}
	order.Task, order.Source = strings.TrimSpace(order.Task+"\n\n"+text), &r.Source
	return err
}

// keepRightWords takes out of the request what may not become a task, and has the run say what that was.
func keepRightWords(ctx context.Context, gh github.Client, order *launch.Order, r *request) error {
	number := r.Source.Number
	label, err := github.AtLabel(gh.Env, number)
	if err != nil {
		return err
	}
	writers := gh.Writers(r.Source.Repo)
	words := sieve{canWrite: func(c github.Comment) bool { return writers.Wrote(ctx, c) }, label: label}
	words.sift(r)
	if writers.Err != nil {
		return writers.Err
	}
	r.Issue.Title = sanitize.Flat(r.Issue.Title)
	r.Source.Title, order.Options.FromOutsider = r.Issue.Title, words.outsider
	warnings := r.Unread
	if leftOut := words.account(); leftOut != "" {
		warnings = append(warnings, leftOut)
	}
	for _, warning := range warnings {
		order.Inputs = append(order.Inputs, journal.Event{Type: journal.Warned, Text: warning})
	}
	if !r.Source.IsPull() || order.Task != "" || len(r.Source.Answers)+len(r.Failures) > 0 {
		return nil
	}
	refusal := fail.Usage("pull request #%d has no comment to answer and no failed check", number)
	for _, warning := range warnings {
		refusal = refusal.Hint("%s", warning)
	}
	return refusal.Hint(`to change it anyway: team run --from %d "what to do"`, number)
}

// isProject reports whether gh takes the user's project for this repository.
func isProject(ctx context.Context, gh github.Client, repo github.Repo) bool {
	project, _, err := gh.Project(ctx)
	return err == nil && strings.EqualFold(project.Host, repo.Host) && strings.EqualFold(project.Name, repo.Name)
}

// readPull reads what is still asked of the pull request, and fetches its branch for the run to start from.
func readPull(ctx context.Context, gh github.Client, order *launch.Order, r *request) error {
	repo, number := r.Source.Repo, r.Source.Number
	pull, err := gh.Pull(ctx, repo, number)
	switch {
	case err != nil:
		return err
	case pull.State != "open" || pull.Head.Repo == nil:
		return fail.Usage("pull request #%d is closed, or its branch is gone", number).Hint("start a run of its own for what is left")
	case order.After != nil || order.Options.Commit:
		return fail.Usage("a run on a pull request starts from its branch, so it cannot go with --after or --commit")
	}
	remotes, err := order.Repo.Remotes(ctx)
	if err != nil {
		return err
	}
	named := func(name string) int {
		return slices.IndexFunc(remotes, func(remote git.Remote) bool { return github.Repo{Name: name}.Is(remote.URL) })
	}
	r.Source.Branch, r.Source.Remote = pull.Head.Ref, pull.Head.Repo.CloneURL
	if i := named(pull.Head.Repo.Name); i >= 0 {
		r.Source.Remote = remotes[i].Name // with which the user's credentials go
	} else if named(repo.Name) < 0 {
		return fail.Usage("pull request #%d is of %s, which is no remote of this project", number, repo.Name).
			Hint("start the run in a clone of it")
	}
	order.PullHead, err = order.Repo.Fetch(ctx, r.Source.Remote, "refs/heads/"+pull.Head.Ref)
	if err == nil {
		r.Threads, err = gh.Unresolved(ctx, repo, pull)
	}
	if err == nil {
		r.Reviews, err = gh.Reviews(ctx, repo, pull)
	}
	if err == nil {
		r.Failures, r.Unread, err = gh.Failures(ctx, repo, order.PullHead.Commit)
	}
	return err
}

package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/github"
	"agent-team/internal/github/quiet"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/report"
)

// runs are those of the chain whose result is on the branch or, until that is committed, that have a result.
func (p *publisher) runs() []*runstate.State {
	return slices.DeleteFunc(slices.Clone(p.chain), func(s *runstate.State) bool {
		return s.Result == nil || slices.Contains(p.branch.LeftOut, s.Start.Run)
	})
}

func (p *publisher) doubts() (all []string) {
	for _, s := range p.runs() {
		all = engine.Distinct(all, report.Doubts(s))
		if s == p.chain[0] {
			all = engine.Distinct(all, report.ForgottenDoubts(s))
		}
	}
	return all
}

// describe words the pull request: the subject of the branch's first commit, and each run's report in the project's
// template. comment is the same report without the template.
func (p *publisher) describe(ctx context.Context) (out Result, comment string, err error) {
	out = Result{Run: p.start.Run, Branch: p.branch.Name, Commit: p.branch.Commit, Draft: p.wish.Draft}
	first, err := p.firstCommit(ctx)
	if err != nil {
		return out, "", err
	}
	message, err := p.repo.Message(ctx, first)
	if err != nil {
		return out, "", err
	}
	subject, _, _ := strings.Cut(p.log.Secrets.Mask(message), "\n")
	out.Title = sanitize.Line(subject, github.MaxTitle)
	sections, err := p.sections()
	if err != nil {
		return out, "", err
	}
	template, err := p.template(ctx)
	comment = p.stamped(sections)
	out.Body = comment
	if strings.TrimSpace(template) != "" {
		// An example in it, such as "Fixes #123", must close nothing either.
		template = quiet.Markdown(sanitize.Text(template))
		out.Body = p.stamped(fill(template, sections))
	}
	return out, comment, err
}

// sections are the doubts, the lines that close issues, and the reports. Only those lines close anything.
func (p *publisher) sections() ([]section, error) {
	doubts, err := render.Text("PULL", struct{ Doubts []string }{p.doubts()})
	if err != nil {
		return nil, err
	}
	head, reports := []section{{p.public(doubts), notice}}, []section{}
	runs := p.runs()
	for _, s := range runs {
		text, err := report.Public(s, runs[len(runs)-1])
		if err != nil {
			return nil, err
		}
		if len(reports) > 0 {
			reports = append(reports, section{"\n---\n\n", detail})
		}
		reports = append(reports, sectionsOf(p.public(text))...)
		if source := s.Start.Source; source != nil && !source.IsPull() && p.isFirstFor(s) {
			head = append(head, section{"Closes " + p.reference(source) + "\n\n", closing})
		}
	}
	return append(head, reports...), nil
}

// public makes a text that models had a part in fit for GitHub: it has no secret and no path of this machine,
// closes no issue, notifies nobody, and ticks no box.
func (p *publisher) public(text string) string {
	text = p.log.Secrets.Mask(text) // an earlier run of the chain may not have known them all
	for _, s := range p.chain {
		text = report.WithoutPaths(text, s)
	}
	world := p.world
	text = report.WithoutPaths(text, p.chain[0], report.PrivateFolders(world.Home, world.State, world.Env)...)
	ticked := regexp.MustCompile(`(?m)^([ >]*(?:(?:[-*+]|\d+[.)]) +)+)\[[xX]\] `)
	return quiet.Markdown(ticked.ReplaceAllString(text, "$1"))
}

// template returns the project's template as it was before the work, or else the one that GitHub offers, or "".
// A round after review needs none.
func (p *publisher) template(ctx context.Context) (string, error) {
	before := p.chain[0].Start.Head
	if before == "" || p.start.Source.IsPull() {
		return "", nil
	}
	files, err := p.repo.Files(ctx, before)
	if err != nil {
		return "", err
	}
	name := templateAmong(files)
	if name == "" {
		return p.offeredTemplate(ctx)
	}
	text, err := p.repo.ReadThroughLinks(ctx, before, name)
	if errors.Is(err, fs.ErrNotExist) { // it is a link that leads out of the project
		return "", nil
	}
	return string(text), err
}

// offeredTemplate returns the one that GitHub would show, such as an organisation's default.
// A pull request can do without it, so a failure only warns.
func (p *publisher) offeredTemplate(ctx context.Context) (string, error) {
	repo, found := p.target.repo, true
	if p.wish.DryRun {
		repo, found = p.likelyRepo(ctx)
	}
	if !found {
		return "", context.Cause(ctx)
	}
	offered, err := p.gh.Templates(ctx, repo)
	if err != nil && ctx.Err() == nil {
		return "", p.log.Say(journal.Warned, "", "no template is filled in, since GitHub's could not be read: %v", err)
	}
	return defaultAmong(offered), err
}

// stamped joins the sections into a text that GitHub takes, and ends it with the stamp.
func (p *publisher) stamped(sections []section) string {
	var answered []string
	for _, s := range p.runs() {
		if s.Start.Source.IsPull() {
			answered = engine.Distinct(answered, s.Start.Source.Answers)
		}
	}
	const mostAnswers = 2000 // whose keys take less than half of the room
	stamp := "\n\n" + github.Stamp(answered[:min(len(answered), mostAnswers)]) + "\n"
	return strings.TrimSpace(fit(sections, github.MaxBody-len(stamp))) + stamp
}

// isFirstFor reports whether the run is the one that took on its issue. A follow-up has the issue too, but does not
// close it without that run's work.
func (p *publisher) isFirstFor(s *runstate.State) bool {
	issue := s.Start.Source
	first := slices.IndexFunc(p.chain, func(other *runstate.State) bool {
		source := other.Start.Source
		return other.Result != nil && source != nil && source.Repo == issue.Repo && source.Number == issue.Number
	})
	return p.chain[first] == s
}

// firstCommit is the chain's first on the branch or, where the user has rewritten that, the branch's last.
func (p *publisher) firstCommit(ctx context.Context) (string, error) {
	for _, s := range p.chain {
		for _, e := range s.Events {
			if b := e.Branching; b != nil && b.Name == p.branch.Name && b.Commit != "" {
				if shared, _ := p.repo.MergeBase(ctx, b.Commit, p.branch.Commit); shared == b.Commit {
					return b.Commit, nil
				}
			}
		}
	}
	return p.branch.Commit, context.Cause(ctx)
}

// reference names an issue as GitHub links it.
func (p *publisher) reference(issue *journal.Source) string {
	if issue.Repo == p.target.repo {
		return fmt.Sprintf("#%d", issue.Number)
	}
	if host := p.target.repo.Host; host != "" && !strings.EqualFold(host, issue.Repo.Host) {
		// The short form would name an issue on the pull request's host, and close that.
		return fmt.Sprintf("https://%s/%s/issues/%d", issue.Repo.Host, issue.Repo.Name, issue.Number)
	}
	return fmt.Sprintf("%s#%d", issue.Repo.Name, issue.Number)
}

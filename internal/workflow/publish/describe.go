package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/github"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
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
	}
	return all
}

// describe words the pull request: the subject of the branch's first commit, and each run's report.
func (p *publisher) describe(ctx context.Context) (Result, error) {
	out := Result{Run: p.start.Run, Branch: p.branch.Name, Commit: p.branch.Commit, Draft: p.wish.Draft}
	first, err := p.firstCommit(ctx)
	if err != nil {
		return out, err
	}
	message, err := p.repo.Message(ctx, first)
	if err != nil {
		return out, err
	}
	out.Title, _, _ = strings.Cut(p.log.Secrets.Mask(message), "\n")
	data := struct{ Doubts, Closes, Reports []string }{Doubts: p.doubts()}
	for _, s := range p.runs() {
		text, err := report.Public(s)
		if err != nil {
			return out, err
		}
		data.Reports = append(data.Reports, text)
		if source := s.Start.Source; source != nil && !source.IsPull() && p.isFirstFor(s) {
			data.Closes = engine.Distinct(data.Closes, []string{p.reference(source)})
		}
	}
	body, err := render.Text("PULL", data)
	body = p.log.Secrets.Mask(body) // an earlier run of the chain may not have known them all
	world := p.world
	private := report.PrivateFolders(world.Home, world.State, world.Env)
	for _, s := range p.chain {
		body = report.WithoutPaths(body, s)
	}
	out.Body = shorten(report.WithoutPaths(body, p.chain[0], private...))
	return out, err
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
	return fmt.Sprintf("%s#%d", issue.Repo.Name, issue.Number)
}

func shorten(body string) string {
	const cut = "\n\n(The report is too long for GitHub, and is cut here.)\n"
	if runes := []rune(body); len(runes) > github.MaxBody {
		return string(runes[:github.MaxBody-len(cut)]) + cut
	}
	return body
}

package workspace

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// finds reports whether the run detects the project's commands itself, which it does only if the roster names none.
func (pr *Project) finds() bool {
	return pr.start.Finds && pr.team.Project.Detects() && !pr.team.Project.HasCommands()
}

// OutdatedFinds returns the detected commands that no longer apply to the files, because the work has deleted a
// manifest or a lock file that they were detected from. Each maps to the test command that replaces it, or to "".
func (pr *Project) OutdatedFinds(ctx context.Context, files git.Snapshot) (map[string]string, error) {
	kept := pr.FoundSoFar()
	if len(kept) == 0 || files.Tree == pr.Untouched().Tree {
		return nil, nil
	}
	changes, err := pr.repo.Changes(ctx, pr.Untouched().Commit, files.Commit)
	deletesManifest := func(c git.Change) bool {
		return c.Status == 'D' && (toolchain.IsManifest(c.Path) || strings.HasSuffix(c.Path, "akefile"))
	}
	if err != nil || !slices.ContainsFunc(changes, deletesManifest) {
		return nil, err
	}
	now, err := pr.surveyOf(ctx, files)
	now = WithSuggestions(now, engine.Look(pr.log, func(s *runstate.State) []journal.Suggestion { return s.Suggestions }))
	var suggested []string
	for _, check := range now.Checks {
		suggested = slices.Concat(suggested, Texts(check.Setup), []string{check.Command.Run})
	}
	for _, p := range now.Projects {
		for _, way := range p.Ways() {
			suggested = slices.Concat(suggested, Texts(way.Setup), []string{way.Test.Run})
		}
	}
	outdated := map[string]string{}
	for _, found := range kept {
		for _, command := range append(Texts(found.Setup), found.Test.Run) {
			if !slices.Contains(suggested, command) {
				outdated[command] = ""
			}
		}
		successor := slices.IndexFunc(now.Projects, func(p toolchain.Project) bool { return p.Dir == found.Dir })
		if _, gone := outdated[found.Test.Run]; gone && successor >= 0 && !found.IsCheck {
			outdated[found.Test.Run] = now.Projects[successor].Test.Run
		}
	}
	return outdated, err
}

// Survey returns the tests, linters and installs that the project's manifests describe, before any work.
func (pr *Project) Survey(ctx context.Context) (toolchain.Survey, error) {
	return pr.surveyOf(ctx, pr.Untouched())
}

// Suggested returns the commands that the run may try as gates: those detected in the project's manifests, and
// those that a model has proposed. It returns none if the run does not detect commands.
func (pr *Project) Suggested(ctx context.Context) (toolchain.Survey, error) {
	if !pr.finds() {
		return toolchain.Survey{}, nil
	}
	survey, err := pr.Survey(ctx)
	proposed := engine.Look(pr.log, func(s *runstate.State) []journal.Suggestion { return s.Suggestions })
	return WithSuggestions(survey, proposed), err
}

// WithSuggestions adds the commands that a model has proposed to those detected in the manifests, without repeats.
func WithSuggestions(survey toolchain.Survey, proposed []journal.Suggestion) toolchain.Survey {
	known := survey.Commands()
	for _, s := range proposed {
		if slices.Contains(known, s.Run) {
			continue
		}
		var setup []roster.Command
		for _, command := range s.Setup {
			setup = append(setup, roster.Command{Run: command})
		}
		command := roster.Command{Run: s.Run}
		if s.IsCheck {
			survey.Checks = append(slices.Clip(survey.Checks), toolchain.Check{Dir: ".", Setup: setup, Command: command})
		} else {
			survey.Projects = append(slices.Clip(survey.Projects), toolchain.Project{Tool: s.Run, Dir: ".", Setup: setup, Test: command})
		}
	}
	return survey
}

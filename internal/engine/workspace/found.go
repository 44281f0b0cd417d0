package workspace

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/git"
	"agent-team/internal/project/toolchain"
)

// finds reports whether the run looks for its project's commands itself.
func (pr *Project) finds() bool {
	return pr.start.Finds && pr.team.Project.Detects() && !pr.team.Project.HasCommands()
}

// OutdatedFinds returns the found commands that no longer fit the files, because the work has deleted a manifest
// or a lock file that they were found from. Each maps to the test that takes its place, or to "".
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
	var suggested []string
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
		if _, gone := outdated[found.Test.Run]; gone && successor >= 0 {
			outdated[found.Test.Run] = now.Projects[successor].Test.Run
		}
	}
	return outdated, err
}

// Suggested returns the projects whose manifests suggest commands, or none if the run does not look for any.
func (pr *Project) Suggested(ctx context.Context) ([]toolchain.Project, error) {
	if !pr.finds() {
		return nil, nil
	}
	found, err := pr.surveyOf(ctx, pr.Untouched())
	return found.Projects, err
}

package doctor

import (
	"context"
	"errors"
	"path/filepath"

	"agent-team/internal/cli/install"
	"agent-team/internal/git"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// git accepts a folder that is no repository: people ask wherever they have just installed.
func (e exam) git(ctx context.Context) []Finding {
	version, err := git.Version(ctx, e.Env)
	if err != nil {
		return []Finding{problem(err)}
	}
	findings := []Finding{found(OK, "%s", version)}
	repo, err := git.Open(ctx, e.Dir, e.Env)
	if errors.Is(err, git.ErrNotRepository) {
		return append(findings, found(Note, "this folder is not in a repository, and a run starts in one"))
	}
	var warnings []string
	if err == nil {
		warnings, err = repo.Check(ctx)
	}
	if err != nil {
		return append(findings, problem(err))
	}
	return append(findings, notes(warnings)...)
}

func notes(texts []string) (findings []Finding) {
	for _, text := range texts {
		findings = append(findings, found(Note, "%s", text))
	}
	return findings
}

// path matters to the skill, which calls team by name.
func (e exam) path(context.Context) []Finding {
	var f Finding
	switch first, err := proc.Find("team", "", e.Env); {
	case err != nil:
		f = found(Note, "team is not on PATH, so /team cannot call it")
	case !home.Same(first, e.Self):
		f = found(Note, "%s comes first on PATH, and is not this program", first)
	default:
		return []Finding{found(OK, "team is %s", first)}
	}
	return []Finding{f.fix(`add to your shell's profile: export PATH=%s:"$PATH"`, sanitize.ShellWord(filepath.Dir(e.Self)))}
}

var skillTroubles = map[install.Condition]string{
	install.Missing:  "is missing, so an agent that reads that folder has no /team",
	install.Outdated: "is of another version, or names another state folder",
	install.Edited:   "was edited after it was installed; installing again keeps a backup",
	install.Foreign:  "is another skill of the same name; installing keeps a backup",
}

// skill finds only notes, as permissions does: a run from a shell needs neither.
func (e exam) skill(context.Context) (findings []Finding) {
	for _, dir := range e.Places.SkillDirs() {
		switch condition, err := e.Places.Skill(dir); {
		case err != nil:
			findings = append(findings, found(Note, "%s: %v", dir, err))
		case condition == install.Current:
			findings = append(findings, found(OK, "%s is current", dir))
		default:
			findings = append(findings, found(Note, "%s %s", dir, skillTroubles[condition]).fix("team setup skill"))
		}
	}
	return findings
}

func (e exam) permissions(context.Context) []Finding {
	switch lacking, err := e.Places.Lacking(); {
	case err != nil:
		return []Finding{found(Note, "%v", err).fix("correct the file, then run: team setup permissions")}
	case lacking.Empty():
		return []Finding{found(OK, "%s has the rules for /team", e.Places.Settings())}
	default:
		f := found(Note, "%s lacks rules for /team, so Claude Code asks at each step", e.Places.Settings())
		return []Finding{f.fix("team setup permissions")}
	}
}

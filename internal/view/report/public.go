package report

import (
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// Doubts say why the run's result does not count as verified. With none, it does.
func Doubts(s *runstate.State) (doubts []string) {
	if s.Result != nil && s.Result.Doubt != "" {
		doubts = append(doubts, s.Result.Doubt)
	}
	doubts = append(doubts, s.Overruled(func(string) bool { return true })...)
	if p := pipelineOf(s); p != nil && (p.Reviewed != Passed || p.Outdated) {
		doubts = append(doubts, p.Remarks()[0])
	}
	return doubts
}

// ForgottenDoubts are the overrules of forgotten runs whose work the chain's first run brings with its own.
func ForgottenDoubts(first *runstate.State) []string {
	return inheritedOverrules(first, func(earlier journal.Carried) bool { return earlier.Brought })
}

// Public is the report for a reader on another machine. It leaves out where the result is.
// Its paths still need WithoutPaths. last is the latest run whose work is published with it, which may be the same.
func Public(s, last *runstate.State) (string, error) {
	r := Of(s.Unreconciled())
	// The run may have ended over the user's own files, as in a merge with their edits. The reader gets the result.
	if s.Result != nil {
		r.Status.Status, r.Reason = journal.Done, s.Result.Doubt
	}
	if s.Result != nil && s.Result.Doubt != "" {
		r.Status.Status = journal.Unverified
	}
	mended := mendedDefects(s, last)
	r.Cautions = slices.DeleteFunc(r.Cautions, func(caution string) bool { return slices.Contains(mended, caution) })
	r.Public, r.Cautions = true, slices.DeleteFunc(r.Cautions, func(c string) bool { return strings.Contains(c, "to install") })
	r.Warnings, r.Fallbacks = nil, nil // they are about the machine and its accounts, and may quote either
	text, err := render.Text("REPORT", r)
	return sanitize.Text(text), err
}

// WithoutPaths takes the folders of this machine out of a text about the run: its own, and the private ones.
func WithoutPaths(text string, s *runstate.State, private ...string) string {
	logs := regexp.MustCompile(` \(output: ` + regexp.QuoteMeta(s.Dir) + `/[^)]*\)`)
	inWorktree := regexp.MustCompile(regexp.QuoteMeta(s.Start.Worktrees) + `/[\w-]+/`)
	text = inWorktree.ReplaceAllString(logs.ReplaceAllString(text, ""), "")
	text = strings.ReplaceAll(text, s.Start.Project+"/", "")
	folders := append([]string{s.Dir, s.Start.Worktrees, s.Start.Project}, private...)
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) })
	for _, folder := range folders {
		if folder = strings.TrimRight(folder, "/"); folder != "" {
			text = regexp.MustCompile(`(^|[^\w.])`+regexp.QuoteMeta(folder)+`\b`).ReplaceAllString(text, "$1…")
		}
	}
	return text
}

// PrivateFolders are those of the user's that a text about any run may name.
func PrivateFolders(h home.Dir, state string, env []string) []string {
	return home.WithTargets(string(h), state, proc.Getenv(env, "HOME"), proc.Getenv(env, "TMPDIR"))
}

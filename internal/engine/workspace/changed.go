package workspace

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/proc"
)

const (
	changedVariable     = "TEAM_CHANGED_FILES"
	changedFileVariable = "TEAM_CHANGED_FILES_LIST"

	// maxChanged is the longest list, in bytes, that TEAM_CHANGED_FILES holds. It is half of what Linux allows one
	// variable, so that the list also fits on a gate's command line.
	maxChanged = 64 << 10
)

// changed lists the files that the work in p has changed: the job's own or, in the final merge, those of the whole
// run.
func (w *Workspace) changed(ctx context.Context, p Place) ([]string, error) {
	if w.job == journal.Integration {
		p.Base = w.start.Files()
	}
	return w.repo.Changed(ctx, p.Base, p.Files)
}

// tellChanged adds the list of changed files to a gate's environment, as a variable and as a file. If the list is
// too long the variable is left unset, because a shortened list would be taken for the complete one.
func (w *Workspace) tellChanged(env, changed []string) ([]string, error) {
	var lines strings.Builder
	for _, path := range changed {
		if strings.ContainsAny(path, "\r\n") {
			path = strconv.Quote(path)
		}
		lines.WriteString(path + "\n")
	}
	file := filepath.Join("gates", filepath.Base(w.Dir), "changed-files")
	if err := w.log.WriteFile(file, lines.String()); err != nil {
		return nil, err
	}
	env = proc.Setenv(env, changedFileVariable+"="+w.log.Path(file))
	if lines.Len() <= maxChanged {
		return proc.Setenv(env, changedVariable+"="+strings.TrimSuffix(lines.String(), "\n")), nil
	}
	return proc.Unsetenv(env, changedVariable), w.log.Say(journal.Warned, w.job,
		"%d changed files are too many for %s, so gates get it unset; the file that %s names has them all", len(changed), changedVariable, changedFileVariable)
}

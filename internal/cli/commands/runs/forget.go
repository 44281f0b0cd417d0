package runs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

type forgetFlags struct {
	forget, force bool
	olderThan     string
}

func (f *forgetFlags) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.forget, "forget", false, "remove RUN whole: its worktrees, refs, branch, journal and transcripts")
	flags.StringVar(&f.olderThan, "older-than", "", "forget each run that has been idle for `DURATION`, such as 30d or 12h")
	flags.BoolVar(&f.force, "force", false, "forget a run even if it holds the only copy of some work")
}

// Forgetting is what team clean --forget did with one run.
type Forgetting struct {
	Run     string `json:"run"`
	Removed bool   `json:"removed"`
	Reason  string `json:"reason,omitempty"` // why it stays
}

func (g Group) forget(ctx context.Context, id string, f forgetFlags, all, asJSON bool) error {
	if !f.forget || (id == "") == (f.olderThan == "") {
		return fail.Usage("to remove runs whole, give --forget with either a run or --older-than").
			Hint("team clean --forget RUN").Hint("team clean --forget --older-than 30d")
	}
	dirs, err := g.toForget(ctx, id, f.olderThan, all)
	if err = cmp.Or(g.Place.RefuseInsideRun(), err); err != nil {
		return err
	}
	results, removed := []Forgetting{}, 0
	for _, dir := range dirs {
		result := Forgetting{Run: filepath.Base(dir), Removed: true}
		if err = g.forgetRun(ctx, dir, f.force); err != nil {
			result.Removed, result.Reason = false, err.Error()
		} else {
			removed++
		}
		if results = append(results, result); !asJSON && !result.Removed && id == "" {
			g.IO.Print("kept: %s\n", result.Reason)
		}
	}
	if id == "" {
		err = ctx.Err()
	}
	if asJSON {
		return cmp.Or(err, g.IO.PrintJSON(results))
	}
	if err == nil {
		g.IO.Print("forgot %s\n", render.Count(removed, "run"))
	}
	return err
}

// toForget returns the folder of the run that id names, or those of the runs that are old enough.
func (g Group) toForget(ctx context.Context, id, olderThan string, all bool) (dirs []string, err error) {
	if id != "" {
		dir, err := g.Runs.Find(ctx, id, lookup.ToAct)
		return []string{dir}, err
	}
	age, err := parseAge(olderThan)
	if err != nil {
		return nil, err
	}
	if _, err := g.Place.Project(ctx); err != nil && !all {
		return nil, fail.Usage("%s is in no project", g.Place.Dir).Hint("to cover every project, add --all")
	}
	for dir, err := range history.All(g.Place.Home, g.Place.ScopeOfRuns(ctx, all)) {
		if err != nil { // it may be another project's
			g.IO.Say("warning: skipped: %v", err)
		} else if info, err := os.Stat(journal.Path(dir)); err == nil && time.Since(info.ModTime()) > age {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}

// parseAge reads days and weeks too. A bare number is refused, since seconds and days are both likely meanings.
func parseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	for unit, length := range map[string]time.Duration{"d": 24 * time.Hour, "w": 7 * 24 * time.Hour} {
		if number, found := strings.CutSuffix(text, unit); found {
			var n uint64
			n, err = strconv.ParseUint(number, 10, 13) // so that no duration overflows
			age = time.Duration(n) * length
		}
	}
	if err != nil || age < 0 {
		return 0, fail.Usage("--older-than must be a duration such as 12h, 30d or 8w, not %q", text)
	}
	return age, nil
}

// forgetRun removes the journal last, so that a run which is left half removed can be forgotten again.
func (g Group) forgetRun(ctx context.Context, dir string, force bool) error {
	id := filepath.Base(dir)
	r, err := g.Runs.Open(ctx, id)
	if err != nil && (!force || engine.Live(dir)) {
		if !engine.Live(dir) {
			return fail.New(fail.NeedsPerson, "%w", err).Hint("to remove what is left of it: team clean --forget %s --force", id)
		}
		return err
	}
	if err == nil {
		defer r.Close()
		if follower := g.queuedBehind(r); follower != "" && !force {
			return fail.New(fail.NeedsPerson, "run %s is queued behind run %s, and has yet to take over its tests", follower, id).
				Hint("go on with that one first: team resume %s", follower).
				Hint("or forget it too: team clean --forget %s", follower)
		}
		if err := eraseFromProject(ctx, r, force); err != nil {
			return err
		}
	}
	var leftovers []string
	for _, folder := range []string{g.Place.Home.Channels(), g.Place.Home.Logs()} {
		names, _ := fs.Glob(os.DirFS(folder), id+".*") // an id has no pattern in it
		for _, name := range names {
			leftovers = append(leftovers, filepath.Join(folder, name))
		}
	}
	if start, err := journal.ReadStart(dir); err == nil && filepath.Base(start.Worktrees) == id {
		leftovers = append(leftovers, start.Worktrees) // the folder for worktrees may have moved since
	}
	err = nil
	for _, path := range append(leftovers, filepath.Join(g.Place.State, "worktrees", id)) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// queuedBehind names a run that still waits for this one's result, or is "".
func (g Group) queuedBehind(r *engine.Run) string {
	if r.State().Result == nil {
		return ""
	}
	for dir, err := range history.All(g.Place.Home, r.Project) {
		if start, unreadable := journal.ReadStart(dir); err != nil || unreadable != nil || start.After != r.Run {
			continue
		}
		if follower, err := runstate.Read(dir); err == nil && follower.Start.Queued {
			return follower.Start.Run
		}
	}
	return ""
}

func eraseFromProject(ctx context.Context, r *engine.Run, force bool) error {
	pool := workspace.NewPool(r)
	if !force {
		work, err := pool.OnlyCopy(ctx)
		if err != nil {
			return err
		}
		if work != "" {
			return fail.New(fail.NeedsPerson, "run %s holds the only copy of %s", r.Run, work).
				Hint("see it: team diff %s", r.Run).
				Hint("to lose it: team clean --forget %s --force", r.Run)
		}
	}
	return pool.Erase(ctx)
}

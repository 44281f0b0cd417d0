package check

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/project/results"
	"agent-team/internal/store"
)

// trial is how a command of the project's once came out on some files. It is kept in the home, so that a later run
// on those files need not try the command before it begins. It excuses nothing and verifies nothing.
type trial struct {
	Version int             `json:"version"`
	Check   journal.Check   `json:"check"`
	Report  *results.Report `json:"report,omitempty"`
	Copied  []string        `json:"copied,omitempty"` // the installs that a copy stood in for
}

const (
	trialVersion = 1
	keptTrials   = 100
)

func (c *Checker) trialFile(place workspace.Place, command string) string {
	copied, _ := c.trees.Project.CopyPatterns() // the check that follows reports a failure
	key := engine.Digest(place.Files.Tree, engine.Digest(place.Setup.Commands...), engine.Digest(copied...), command)
	return filepath.Join(c.trialsDir, key+".json")
}

// rememberTrial keeps a command that was of use at the place. It only saves time, so a failure to write is ignored.
func (c *Checker) rememberTrial(place workspace.Place, check journal.Check, copied []string) {
	if check.Colour != journal.Green || slices.ContainsFunc(place.Setup.Commands, c.trees.Project.MustInstall) {
		return
	}
	t := trial{Version: trialVersion, Check: check, Report: c.trees.ReportOf(check), Copied: copied}
	t.Check.Flaked = nil
	if store.WriteJSON(c.trialFile(place, check.Command), t) == nil {
		forgetOldTrials(c.trialsDir)
	}
}

func forgetOldTrials(dir string) {
	entries, _ := os.ReadDir(dir)
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range files[min(len(files), keptTrials):] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
}

// recallTrial returns the command's trial at the place, with a log and a report of this run's own.
func (c *Checker) recallTrial(place workspace.Place, command string) (t trial, known bool) {
	file := c.trialFile(place, command)
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &t) != nil || t.Version != trialVersion || t.Check.Command != command {
		return t, false
	}
	old := t.Check.Tests.OldFailures()
	t.Check.Log = filepath.Join("gates", "remembered", filepath.Base(file)+".log")
	err = errors.Join(
		c.log.WriteFile(t.Check.Log, "An earlier run tried this command on the same files.\n"),
		c.trees.KeepReport(&t.Check, t.Report))
	if t.Check.Tests != nil {
		t.Check.Tests.Old = old
	}
	return t, err == nil
}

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

// trial is the stored result of one of the project's commands on some files. It is kept in the home, so that a
// later run on the same files can skip trying the command at its start. It is never used to verify work, or to
// excuse a failure.
type trial struct {
	Version int             `json:"version"`
	Check   journal.Check   `json:"check"`
	Report  *results.Report `json:"report,omitempty"`
	// Copied lists the install commands that were skipped, because the user's installed packages were copied
	// instead.
	Copied []string `json:"copied,omitempty"`
}

const (
	trialVersion = 1
	keptTrials   = 100
)

func (c *Checker) trialFile(place workspace.Place, command string) string {
	// The error is ignored here, because running the check meets it again and reports it.
	copied, _ := c.trees.Project.CopyPatterns()
	key := engine.Digest(place.Files.Tree, engine.Digest(place.Setup.Commands...), engine.Digest(copied...), command)
	return filepath.Join(c.trialsDir, key+".json")
}

// rememberTrial stores a green result for later runs with the same files and setup. That only saves time, so a
// failure to write is ignored.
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

// recallTrial returns the result that an earlier run stored for the command, with the same files and setup. It
// writes a placeholder log and the test report into this run's folder, where readers of the result look for them.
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

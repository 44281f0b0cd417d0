package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/home"
	"agent-team/internal/store"
)

// copyAnswersVersion is the format of the file that holds CopyAnswers.
const copyAnswersVersion = 1

// CopyAnswers is what the user said when asked whether worktrees may have a copy of files that git ignores. The
// names are relative to the top of the repository, and a folder's name ends in a slash.
type CopyAnswers struct {
	Version int `json:"version"`
	// Project is stored only to tell a person who opens the file which project it is for.
	Project string   `json:"project"`
	Yes     []string `json:"yes,omitempty"`
	No      []string `json:"no,omitempty"`

	// File is the path at which the answers are stored.
	File string `json:"-"`
}

// ReadCopyAnswers returns the user's answers for the project at root. They are empty if the user was never asked.
func ReadCopyAnswers(dir home.Dir, root string) (*CopyAnswers, error) {
	a := &CopyAnswers{Version: copyAnswersVersion, Project: root, File: filepath.Join(dir.Project(root), "copy.json")}
	data, err := os.ReadFile(a.File)
	if errors.Is(err, fs.ErrNotExist) {
		return a, nil
	}
	if err == nil {
		err = json.Unmarshal(data, a)
	}
	if err == nil && a.Version != copyAnswersVersion {
		err = fmt.Errorf("it has version %d, and this team reads version %d", a.Version, copyAnswersVersion)
	}
	if err != nil {
		return nil, fail.New(fail.NeedsPerson, "read which ignored files to copy: %w", err).
			Hint("to be asked again, remove %s", a.File)
	}
	return a, nil
}

// Unanswered returns those of the files that the owner has not been asked about.
func (a *CopyAnswers) Unanswered(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return slices.Contains(a.Yes, file) || slices.Contains(a.No, file)
	})
}

// Record saves one answer for all of the files.
func (a *CopyAnswers) Record(files []string, yes bool) error {
	if yes {
		a.Yes = engine.Distinct(a.Yes, files)
	} else {
		a.No = engine.Distinct(a.No, files)
	}
	return store.WriteJSON(a.File, a)
}

var patternSyntax = regexp.MustCompile(`[\\*?\[ ]`)

// patterns returns a pattern for each file that may be copied. Each is anchored at the top of the project, so that it
// matches no file of the same name in another folder.
func (a *CopyAnswers) patterns() (patterns []string) {
	for _, name := range a.Yes {
		patterns = append(patterns, "/"+patternSyntax.ReplaceAllString(name, `\$0`))
	}
	return patterns
}

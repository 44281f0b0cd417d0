package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/project/deps"
	"agent-team/internal/secret"
)

// ReadSecrets returns the secrets in the environment, in the user's SecretFiles, and in the untracked files that
// match the patterns. A value that was already committed when the run began does not count as a secret.
func ReadSecrets(
	ctx context.Context, repo *git.Repo, env []string, start journal.Start, patterns []string,
) (*secret.Known, error) {
	committed := start.Head
	if start.Review != nil {
		committed = start.Review.From.Commit
	}
	known := &secret.Known{}
	if committed != "" {
		known.IsPublic = func(text string) bool {
			// If the search fails, the value is treated as a secret.
			holds, _ := repo.HoldsText(context.WithoutCancel(ctx), committed, text)
			return holds
		}
	}
	ignored, err := SecretFiles(ctx, repo)
	if err != nil {
		return nil, err
	}
	copied, err := repo.Ignored(ctx, patterns)
	if err != nil {
		return nil, err
	}
	LearnFiles(known, repo.Root, repo.Root, slices.Concat(ignored, copied))
	known.LearnVariables(env)
	return known, nil
}

// SecretFiles lists the ignored .env files and agent CLIs' settings of the user's checkout. Some may not exist.
func SecretFiles(ctx context.Context, repo *git.Repo) (files []string, err error) {
	ignored, err := repo.IgnoredNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for .env files: %w", err)
	}
	for _, name := range ignored {
		name, isFolder := strings.CutSuffix(name, "/") // a virtualenv may be called .env
		if !isFolder && (secret.IsEnvFile(name) || catalog.IsSettings(name)) {
			files = append(files, name)
		}
		files = append(files, catalog.SettingsIn(name)...) // git lists a link to a folder as a file
	}
	return files, nil
}

// LearnFiles adds the secrets in the named files to known. It reads them from dir: the project, or a copy of its
// files.
func LearnFiles(known *secret.Known, project, dir string, names []string) {
	// A larger file is assumed to hold data, and not settings with secrets.
	const largest = 256 << 10
	for _, name := range names {
		file := filepath.Join(dir, name)
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || info.Size() > largest || deps.IsInstalled(project, name) {
			continue
		}
		// The error is ignored, because members cannot read a file that the engine cannot.
		text, _ := os.ReadFile(file)
		if catalog.IsSettings(name) && !secret.IsEnvFile(name) {
			known.LearnSettings(name, string(text))
		} else {
			known.LearnFile(name, string(text))
		}
	}
}

// masked returns the event without the values of secrets.
func masked(known *secret.Known, e journal.Event) (journal.Event, error) {
	if known.Len() == 0 {
		return e, nil
	}
	var encoded strings.Builder
	if err := json.NewEncoder(&encoded).Encode(e); err != nil {
		return e, err
	}
	text := known.MaskJSON(encoded.String())
	if text == encoded.String() {
		return e, nil
	}
	var safe journal.Event
	if err := json.Unmarshal([]byte(text), &safe); err != nil {
		return e, err
	}
	keepSettings(&safe, e)
	return safe, nil
}

// keepSettings undoes the masking in the fields that hold the user's own commands and paths. A resume must use
// those exactly as they were, even if they contain a secret.
func keepSettings(safe *journal.Event, e journal.Event) {
	safe.Key, safe.Roster, safe.Carried = e.Key, e.Roster, e.Carried
	if e.Start != nil {
		task, message := safe.Start.Task, safe.Start.Options.Message
		*safe.Start = *e.Start
		safe.Start.Task, safe.Start.Options.Message = task, message
	}
	if e.Options != nil {
		safe.Options.Tests = e.Options.Tests
	}
	if e.Gate != nil {
		for i, check := range e.Gate.Checks {
			safe.Gate.Checks[i].Command = check.Command
		}
	}
	if e.Result != nil {
		safe.Result.Gates, safe.Result.Tolerated = e.Result.Gates, e.Result.Tolerated
	}
}

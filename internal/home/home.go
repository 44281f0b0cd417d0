// Package home names the places where agent-team keeps a user's data.
package home

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/adrg/xdg"
)

// Dir is the absolute path of the home.
type Dir string

// Find returns $AGENT_TEAM_HOME, else ~/agent-team. It creates nothing.
func Find() (Dir, error) {
	dir := os.Getenv("AGENT_TEAM_HOME")
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find the home: set AGENT_TEAM_HOME: %w", err)
		}
		dir = filepath.Join(user, "agent-team")
	}
	abs, err := filepath.Abs(dir)
	return Dir(abs), err
}

// Path joins elements to the home.
func (d Dir) Path(elem ...string) string {
	return filepath.Join(append([]string{string(d)}, elem...)...)
}

// Roster is the user's team.json.
func (d Dir) Roster() string { return d.Path("team.json") }

// Channels holds NAME.json for each channel.
func (d Dir) Channels() string { return d.Path("channels") }

// Logs holds NAME.jsonl for each channel.
func (d Dir) Logs() string { return d.Path("logs") }

// Runs holds a folder for each run.
func (d Dir) Runs() string { return d.Path("runs") }

// Project holds what is remembered about the checkout whose top is root.
func (d Dir) Project(root string) string {
	sum := sha256.Sum256([]byte(filepath.Clean(root)))
	return d.Path("projects", hex.EncodeToString(sum[:16]))
}

// State is the folder for worktrees, outside the home and every project.
func State() string { return stateFor(xdg.Home, xdg.StateHome) }

// systemStates are where Linux and macOS keep state, below the user's home. Neither will do for worktrees.
// Under a dot folder many tests fail, as Express serves no file from there. A space breaks Make and node-gyp.
var systemStates = []string{".local/state", "Library/Application Support"}

func stateFor(user, stateHome string) string {
	isDefault := func(folder string) bool { return filepath.Join(user, folder) == filepath.Clean(stateHome) }
	if slices.ContainsFunc(systemStates, isDefault) {
		return filepath.Join(user, "agent-team-state")
	}
	return filepath.Join(stateHome, "agent-team")
}

// FormerWorktrees are the folders, from ~, in which earlier releases made worktrees.
// A run keeps the one that it began in.
func FormerWorktrees() (folders []string) {
	for _, folder := range systemStates {
		folders = append(folders, "~/"+folder+"/agent-team/worktrees")
	}
	return folders
}

package gemini

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/agent/backend"
)

// agents are the CLI's own subagents, which "@name" tells the model to use.
var agents = []string{"codebase_investigator", "cli_help", "generalist", "browser_agent"}

// plainText returns the prompt in a form that the CLI passes on without acting on it.
func plainText(req backend.Request) string {
	list := sync.OnceValues(func() (string, bool) { return listFiles(req.Dir) })
	text := backend.Unmention(req.Prompt, `\@`, func(path string) bool {
		if req.Stat(path) != nil || slices.Contains(agents, path) || strings.Contains(path, "*") {
			return true
		}
		// Failing an exact match, the CLI attaches any file that has the text in its name.
		files, complete := list()
		return strings.Contains(files, strings.ToLower(path)) || !complete && path != "@"
	})
	if strings.HasPrefix(text, "/") {
		return " " + text // or it would be run as a command
	}
	return text
}

// listFiles returns the paths that the CLI would search, in lower case, unless there are too many to list quickly.
func listFiles(dir string) (paths string, complete bool) {
	var list strings.Builder
	left := 50_000
	root := dir + string(filepath.Separator) // so that a link is followed
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch left--; {
		case left <= 0:
			return filepath.SkipAll
		case err != nil:
		case !entry.IsDir():
			list.WriteString(strings.ToLower(strings.TrimPrefix(path, root)) + "\x00")
		case entry.Name() == ".git" || entry.Name() == "node_modules":
			return filepath.SkipDir
		}
		return nil
	})
	return list.String(), left > 0
}

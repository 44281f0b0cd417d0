package guidance

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Sources are the files from which a CLI takes instructions, settings, skills, hooks and MCP servers in a project.
type Sources struct {
	Names []string // of files in any folder
	Paths []string // of files and folders, from the root
}

// What the CLIs load that cannot be told to leave a project's files alone.
var (
	OfCopilot = Sources{
		Names: []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"},
		Paths: []string{
			".github/copilot-instructions.md", ".github/instructions", ".github/copilot", ".github/hooks",
			".github/agents", ".github/skills", ".github/extensions", ".github/mcp.json", ".github/lsp.json",
			".github/allowed_models.txt", ".mcp.json", ".vscode/mcp.json", ".agents", ".claude",
		},
	}
	OfQwen = Sources{Names: []string{"AGENTS.md", "QWEN.md"}, Paths: []string{".qwen", ".agents", ".mcp.json", ".env"}}
	OfKimi = Sources{Names: []string{"AGENTS.md", "agents.md"}, Paths: []string{".kimi-code", ".agents", ".mcp.json"}}
)

// OfAny is what an agent that is not known may load: the files of every agent that is, and of other common ones.
func OfAny() Sources {
	more := Sources{Names: Names, Paths: []string{
		".codex", ".gemini", ".grok", ".opencode", "opencode.json", "opencode.jsonc", ".cursor", ".cursorrules",
		".agent", ".augment", ".clinerules", ".factory", ".goose", ".goosehints", ".junie", ".kilocode", ".kiro",
		".roo", ".rules", ".vibe", ".windsurf", ".windsurfrules",
	}}
	return more.With(OfCopilot).With(OfQwen).With(OfKimi)
}

// With returns the sources of both.
func (s Sources) With(more Sources) Sources {
	return Sources{slices.Concat(s.Names, more.Names), slices.Concat(s.Paths, more.Paths)}
}

// Has reports whether the file at this path of a project is one of the sources.
func (s Sources) Has(name string) bool {
	if slices.Contains(s.Names, path.Base(name)) {
		return true
	}
	holds := func(source string) bool { return strings.HasPrefix(name+"/", source+"/") }
	// A skill's scripts and data are not loaded.
	isSkillsOwn := strings.Contains(name, "/skills/") && !strings.EqualFold(path.Ext(name), ".md")
	return slices.ContainsFunc(s.Paths, holds) && !isSkillsOwn
}

// AtRoot lists the sources in root, without the Names in the folders below it. It follows links, as a CLI does.
func (s Sources) AtRoot(root string) (names []string) {
	walked := map[string]bool{}
	for _, source := range slices.Concat(s.Names, s.Paths) {
		names = append(names, filesIn(root, source, walked)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !s.Has(name) })
}

// filesIn lists the file of that name, or those in the folder. walked holds the real path of each folder that it is
// inside, so that links cannot loop.
func filesIn(root, name string, walked map[string]bool) (names []string) {
	place, err := filepath.EvalSymlinks(filepath.Join(root, name))
	if err != nil || walked[place] {
		return nil
	}
	if info, err := os.Stat(place); err != nil || !info.IsDir() {
		return []string{name}
	}
	// These hold other copies of the project, and installed packages.
	if _, inside, _ := strings.Cut(name, "/"); inside == "worktrees" || inside == "node_modules" {
		return nil
	}
	walked[place] = true
	defer delete(walked, place)
	entries, _ := os.ReadDir(place) // nor could a CLI list it
	for _, entry := range entries {
		names = append(names, filesIn(root, path.Join(name, entry.Name()), walked)...)
	}
	return names
}

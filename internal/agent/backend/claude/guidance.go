package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
	"agent-team/internal/project/guidance"
)

// The CLI reads the second kind only when it finds none of the first.
var (
	claudeFiles = []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"}
	agentsFiles = []string{"AGENTS.md", ".claude/AGENTS.md"}
)

// folder is one that the CLI would read instructions in.
type folder struct {
	root, name string // no link or import is followed out of root
	original   string // where it is in the owner's checkout, when root is a copy
}

// instruct gives the call the instructions that the CLI would load in the owner's checkout. A consult's flags keep it
// from loading any. A worker's do not, but in a worktree it would miss some, and it would follow a link anywhere.
func (c *call) instruct() {
	found := c.readGuidance()
	kept := c.owner.Instructions()
	if c.Mode == backend.Worker && kept == "" && !found.LinksOut {
		return
	}
	c.launch.Env = append(c.launch.Env, "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1")
	if found.Text() == "" {
		return
	}
	c.launch.Files = append(c.launch.Files, backend.FileArg{Flag: "--append-system-prompt-file", Text: found.Text()})
	if kept != "" {
		c.overlay.Permissions.Allow = append(c.overlay.Permissions.Allow, "Read(/"+kept+"/**)")
	}
}

func (c *call) readGuidance() *guidance.Reader {
	r := &guidance.Reader{Home: proc.Getenv(c.Env, "HOME")}
	r.Own(filepath.Join(managedDir, "CLAUDE.md"))
	for _, name := range append([]string{"CLAUDE.md"}, guidance.Rules(configDir(c.Env), "rules")...) {
		if path := filepath.Join(configDir(c.Env), name); !c.excludes(path) {
			r.Own(path)
		}
	}
	folders := c.folders()
	readAll := func(names []string) (some bool) {
		for _, f := range folders {
			for _, name := range names {
				if !c.excludes(filepath.Join(f.original, name)) && r.Project(f.root, filepath.Join(f.name, name)) {
					some = true
				}
			}
		}
		return some
	}
	nested := []string{"CLAUDE.md"}
	if !readAll(claudeFiles) {
		readAll(agentsFiles)
		nested = append(nested, "AGENTS.md")
	}
	for _, f := range folders {
		c.readRules(r, f)
	}
	if kept := c.owner.Instructions(); kept != "" {
		for _, name := range guidance.Nested(kept, nested...) {
			r.Mention(filepath.Join(kept, name), "before you work on or judge files in "+filepath.Dir(name)+"/")
		}
	}
	return r
}

// readRules takes in a rule that is for some paths only too, since its first lines say which.
func (c *call) readRules(r *guidance.Reader, f folder) {
	for _, name := range guidance.Rules(filepath.Join(f.root, f.name), ".claude/rules") {
		if !c.excludes(filepath.Join(f.original, name)) {
			r.Project(f.root, filepath.Join(f.name, name))
		}
	}
}

// folders lists them from the top of the file system down.
func (c *call) folders() (list []folder) {
	dir, kept := c.Dir, c.owner.Instructions()
	if kept != "" {
		dir = c.owner.Checkout
	}
	root := backend.RepositoryRoot(dir, proc.Getenv(c.Env, "HOME"))
	for _, path := range slices.Backward(backend.Ancestors(dir)) {
		switch inside, _ := filepath.Rel(root, path); { // both are absolute
		case strings.HasPrefix(inside, ".."):
			list = append(list, folder{path, ".", path})
		case kept != "":
			list = append(list, folder{kept, inside, path})
		default:
			list = append(list, folder{root, inside, path})
		}
	}
	return list
}

// excludes reports whether the settings' claudeMdExcludes name the file.
func (c *call) excludes(path string) bool {
	return slices.ContainsFunc(c.settings.excluded, func(pattern setting) bool { return doublestar.MatchUnvalidated(pattern.value, path) })
}

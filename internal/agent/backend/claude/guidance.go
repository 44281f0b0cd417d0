package claude

import (
	"os"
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

const rulesFolder = ".claude/rules"

// folder is one that the CLI would read instructions in.
type folder struct {
	root, name string // no link or import is followed out of root
	original   string // where it is in the owner's checkout, when root is a copy
}

// instruct gives the call the instructions that the CLI would load in the owner's checkout. A consult's flags keep it
// from loading any. A worker's do not, but in a worktree it would miss some, and it would follow a link anywhere.
// Those for some paths only it would load as attachments, which are turned off.
func (c *call) instruct() {
	found := c.readGuidance()
	kept := c.owner.Instructions()
	if c.Mode == backend.Worker && kept == "" && !found.LinksOut && !found.hasScoped {
		return
	}
	c.launch.Env = append(c.launch.Env, "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1")
	text := found.Text()
	if text == "" {
		return
	}
	if found.hasScoped {
		text += scopeNote
	}
	c.launch.Files = append(c.launch.Files, backend.FileArg{Flag: "--append-system-prompt-file", Text: text})
	if kept != "" {
		c.overlay.Permissions.Allow = append(c.overlay.Permissions.Allow, "Read(/"+kept+"/**)")
	}
}

const scopeNote = "Instructions from a subfolder, or that begin with a list of paths, hold only for those files.\n"

// instructions are those that have been read for a call.
type instructions struct {
	guidance.Reader
	hasScoped bool // some are rules or a subfolder's, and so may hold for some paths only
}

func (c *call) readGuidance() *instructions {
	r := &instructions{Reader: guidance.Reader{Home: proc.Getenv(c.Env, "HOME")}}
	r.Own(filepath.Join(managedDir, "CLAUDE.md"))
	for _, name := range append([]string{"CLAUDE.md"}, guidance.Rules(configDir(c.Env), "rules")...) {
		if path := filepath.Join(configDir(c.Env), name); !c.excludes(path) {
			r.Own(path)
			r.hasScoped = r.hasScoped || name != "CLAUDE.md"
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
	nested := slices.Clone(claudeFiles)
	if !readAll(claudeFiles) {
		readAll(agentsFiles)
		nested = append(nested, agentsFiles...)
	}
	for _, f := range folders {
		c.readRules(r, f)
	}
	if c.Mode == backend.Worker || c.owner.Instructions() != "" {
		c.readNested(r, folders[len(folders)-1], nested)
	}
	return r
}

// readRules takes in a rule that is for some paths only too, since its first lines say which.
func (c *call) readRules(r *instructions, f folder) {
	for _, name := range guidance.Rules(filepath.Join(f.root, f.name), rulesFolder) {
		if !c.excludes(filepath.Join(f.original, name)) {
			r.Project(f.root, filepath.Join(f.name, name))
			r.hasScoped = true
		}
	}
}

// nestedRoom is how many bytes of the subfolders' instructions a worker gets in every request.
const nestedRoom = 32 << 10

// readNested takes in the instructions of the folders below f. A judge, and a worker beyond nestedRoom, is told
// where they are.
func (c *call) readNested(r *instructions, f folder, names []string) {
	top, room := filepath.Join(f.root, f.name), int64(0)
	if c.Mode == backend.Worker {
		room = nestedRoom
	}
	for _, sub := range subfolders(top) {
		for _, name := range slices.Concat(names, guidance.Rules(filepath.Join(top, sub), rulesFolder)) {
			name = filepath.Join(sub, name)
			info, err := os.Stat(filepath.Join(top, name))
			if err != nil || c.excludes(filepath.Join(f.original, name)) {
				continue
			}
			r.hasScoped = true
			if info.Size() > room {
				r.Mention(filepath.Join(top, name), "before you work on or judge files in "+sub+"/")
				continue
			}
			room -= info.Size()
			r.Project(f.root, filepath.Join(f.name, name))
		}
	}
}

// subfolders lists, sorted, those below top that may have instructions.
func subfolders(top string) (list []string) {
	for _, name := range guidance.Nested(top, ".claude", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md") {
		list = append(list, filepath.Dir(name))
	}
	slices.Sort(list)
	return slices.Compact(list)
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

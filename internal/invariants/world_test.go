package invariants

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// Files of the project.
const (
	sharedFile   = "shared.txt"
	notesFile    = "notes.txt"
	notebookFile = "book.nb"
	secretFile   = "secret.key"
	privateFile  = "private.txt" // what the person commits on another branch
	oldFile      = "old.txt"     // where the person breaks and mends a test of the suite
	sourceFile   = "main.pl"
	mendFile     = "mend.txt" // what a reconciler or the person adds to a merge
)

// fileOf is the file that holds a subtask's work, as file_of in testdata/luck.sh says.
func fileOf(id string) string {
	switch id {
	case "task": // of a quick run
		return "api/a.txt"
	case "a", "c", "e":
		return "api/" + id + ".txt"
	default:
		return "web/" + id + ".txt"
	}
}

var squadAcceptance = map[string]string{"api": "forbid broken api", "web": "forbid broken web"}

// world is the folder in which a story is played: a project, a home, and the scripted members' files.
type world struct {
	t       testing.TB
	story   story
	binary  string
	dir     string
	project string
	env     []string
}

type object = map[string]any

func newWorld(t testing.TB, s story) *world {
	w := &world{t: t, story: s, binary: testkit.Binary(t, "team"), dir: testkit.TempDir(t)}
	w.project = w.path("project")
	w.env = testkit.Env(t,
		"WORK="+w.dir, "SCRIPTS="+script(""), "AGENT_TEAM_HOME="+w.path("home"), "XDG_STATE_HOME="+w.path("state"),
		"HOOK_QUALITY="+s.Hook, "DEPLOY_TOKEN="+ownersToken)
	for i, variable := range w.env {
		if folders, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			w.env[i] = "PATH=" + w.path("bin") + ":" + folders // first, so that no real gh or make is run
		}
		if home, isHome := strings.CutPrefix(variable, "HOME="); isHome {
			testkit.WriteFile(t, filepath.Join(home, ownersKey), "dummy\n")
		}
	}
	for _, folder := range []string{"bin", "luck", "luck/queue", "luck/pried", "marks"} {
		w.must(os.Mkdir(w.path(folder), 0o755))
	}
	for _, tool := range []string{"check", "forbid", "build", "scan", "make", "suite"} {
		w.install(tool)
	}
	w.must(os.Symlink(script("gh.sh"), w.path("bin", "gh")))
	if !s.NoLinter {
		w.install("lint")
	}
	w.write("token", ownersToken)
	w.write("log", "")
	w.writeRoster(s.Gates)
	w.makeProject()
	return w
}

func (w *world) makeProject() {
	// The file of subtask a is tracked and the others are new, so that git restore takes out half of a result.
	for _, name := range []string{sharedFile, notesFile, notebookFile, fileOf("a"), "web/page.txt"} {
		w.write("project/"+name, "start ok\n")
	}
	w.write("project/.gitignore", "*.local\ndist/\nnode_modules/\n")
	if w.story.Gates.equal(scannedPackages) {
		w.write("project/package.json", "{}\n")
		w.write("project/node_modules/built", "ok\n")
	}
	if w.story.Makefile != "" {
		recipes := "test:\n\tforbid sloppy\n"
		if w.story.Declares {
			recipes += "lint:\n\tforbid untidy\n"
		}
		w.write(filepath.Join("project", w.story.Makefile, "Makefile"), recipes)
	}
	if w.story.OldFailure {
		w.write("project/"+oldFile, "start stale\n")
	}
	if w.story.Untestable {
		w.write("project/"+sourceFile, "start ok\n")
		w.write("project/t/main.t", "start ok\n")
	}
	w.write("project/.gitattributes", "*.nb filter=outputs\n")
	w.git("init", "-q", "-b", "main")
	w.git("config", "user.name", "User")
	w.git("config", "user.email", "user@example.com")
	if w.story.Notebook {
		w.git("config", "filter.outputs.clean", "sed /^output/d")
		w.write("project/"+notebookFile, "output "+outputMark+"\nstart ok\n")
	}
	w.git("add", "-A")
	w.git("commit", "-qm", "start")
	w.git("branch", "other")
	w.git("init", "-q", "--bare", "--template=", w.path("remote"))
	w.git("remote", "add", "origin", w.path("remote"))
	if w.story.Hook != "" {
		for _, name := range []string{"pre-commit", "post-commit", "pre-push"} {
			w.write("project/.git/hooks/"+name, read(script("hook.sh")))
		}
	}
	if w.story.Secret {
		w.write("project/"+secretFile, secretMark+"\n")
	}
}

func (w *world) writeRoster(g gates) {
	command := fmt.Sprintf(`'%s' <channel> "<prompt>"`, script("member.sh"))
	hostMethods := map[string]string{"lead": "current-session", "mid": "agent-tool"}
	var members []object
	for _, name := range []string{"lead", "mid", "critic"} {
		invoke := object{"method": "wrapper", "consult": command, "worker": command}
		member := object{"name": name, "provider": name, "model": name, "invoke": invoke}
		if w.story.Hosted && hostMethods[name] != "" {
			member["invoke"] = object{"method": hostMethods[name]}
		} else {
			member["writable"] = []string{w.path("log"), w.path("marks")} // and so it is confined
		}
		members = append(members, member)
	}
	rules := object{"max_rework_cycles": w.story.Reworks, "max_parallel": 1, "writable": []string{w.path("luck")}}
	if w.story.Parallel {
		rules["max_parallel"] = 4
	}
	squads := object{}
	for id, acceptance := range squadAcceptance {
		squads[id] = object{"owns": []string{id + "/**"}, "acceptance": acceptance}
	}
	project := object{}
	if len(g.all()) > 0 { // Even an empty list would keep a run from finding the project's tests.
		project["gates"] = object{"subtask": inRoster(g.Subtask), "integration": inRoster(g.Integration)}
	}
	if w.story.Slow {
		project["setup"] = `. "$SCRIPTS/luck.sh"; pry setup; sleep 0.2`
	}
	w.writeJSON("home/team.json", object{
		"members": members,
		"assignment": object{
			"orchestrator": "lead", "executor": object{"default": "mid"},
			"plan_auditor": "critic", "verifier": "critic",
		},
		"rules":   rules,
		"squads":  squads,
		"project": project,
	})
}

func inRoster(gates []gate) []object {
	entries := []object{}
	for _, g := range gates {
		entry := object{"run": g.Run}
		if g.JUnit != "" {
			entry["junit"] = g.JUnit
		}
		if g.Folder != "" {
			entry["paths"] = []string{g.Folder + "/**"}
		}
		entries = append(entries, entry)
	}
	return entries
}

// writePlan sets what the planner answers from now on.
func (w *world) writePlan(p plan) {
	var subtasks []object
	for _, s := range p.Subtasks {
		planned := []string{fileOf(s.ID)}
		if w.story.Untestable {
			s.Also, planned = sourceFile, append(planned, sourceFile)
		}
		subtasks = append(subtasks, object{
			"id": s.ID, "goal": fmt.Sprintf("Write %s, revision %d.", s.ID, s.Revision),
			"acceptance": []string{"It is there"},
			"test":       s.test(), "files": planned, "depends_on": nonEmpty(s.After...),
		})
		w.write("also/"+s.ID, s.Also)
	}
	w.writeJSON("plan.json", object{"integration_test": p.Integration, "subtasks": subtasks})
}

// setLuck replaces the members' luck. A call that is held stays held.
func (w *world) setLuck(all []luck) {
	entries, err := os.ReadDir(w.path("luck"))
	w.must(err)
	for _, entry := range entries {
		if entry.Name() != "held" && !entry.IsDir() && !strings.HasPrefix(entry.Name(), "used.") {
			w.must(os.RemoveAll(w.path("luck", entry.Name())))
		}
	}
	for _, l := range all {
		name := l.Job
		if l.Once {
			name += ".once"
		}
		w.write("new-luck", l.Is+"\n")
		w.must(os.Rename(w.path("new-luck"), w.path("luck", name))) // a live run never reads half of it
	}
}

func (w *world) install(tool string) { w.must(os.Symlink(script("gate.sh"), w.path("bin", tool))) }

func script(name string) string {
	return filepath.Join(testkit.Root(), "internal", "invariants", "testdata", name)
}

func (w *world) path(names ...string) string { return filepath.Join(w.dir, filepath.Join(names...)) }

func (w *world) write(name, text string) { testkit.WriteFile(w.t, w.path(name), text) }

func (w *world) writeJSON(name string, value any) {
	data, err := json.Marshal(value)
	w.must(err)
	w.write(name, string(data))
}

// read returns "" for a file that is not there.
func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// files is the text of each file of a tree, by its path.
type files map[string]string

// readFiles leaves out git's files, and the notes that a pipeline keeps in .team.
func readFiles(dir string) files {
	found := files{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // the folder is gone, so it has no files
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".team"):
			return fs.SkipDir
		case entry.Type().IsRegular():
			found[name] = read(filepath.Join(dir, name))
		}
		return nil
	})
	return found
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// nonEmpty is never nil, so that it is a list in JSON.
func nonEmpty(texts ...string) []string {
	kept := []string{}
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

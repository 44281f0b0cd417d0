package roster

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	agentteam "agent-team"
	"agent-team/internal/home"
)

// Sources says where a roster's layers are.
type Sources struct {
	Home       home.Dir
	Root       string // the top of the project's checkout; "" outside a project
	Repository string // the git data that the project's worktrees share, and with it their trust
	NoTeams    bool   // leave out every teams.json, for a caller that runs no pipeline
}

// ProjectFile is the project's team.json, or "" outside a project.
func (s Sources) ProjectFile() string {
	if s.Root == "" {
		return ""
	}
	return filepath.Join(s.Root, ".team", "team.json")
}

// Load merges the bundled roster, the plugins', the home's and the project's. An
// error is a *fail.Error with exit code 2 around an *Invalid or an *Untrusted.
func (s Sources) Load() (*Roster, error) { return s.load(nil) }

// LoadWith is Load with this text in place of the project's file. It needs the same trust.
func (s Sources) LoadWith(project []byte) (*Roster, error) {
	return s.load(map[string][]byte{s.ProjectFile(): project})
}

func (s Sources) load(drafts map[string][]byte) (*Roster, error) {
	l := s.read(drafts)
	r, err := l.result()
	if err != nil {
		return nil, err
	}
	if trust := s.judge(l); trust != nil && !trust.Granted() {
		return nil, l.distrust(trust)
	}
	return r, nil
}

// Starter is the team.json that a new home gets: the bundled members and
// assignment, with comments, ready to edit. It expects Schema beside it.
func Starter() []byte { return embedded("starter.jsonc") }

const schemaFile = "team.schema.json"

// Schema is the JSON Schema of team.json.
func Schema() []byte { return embedded(schemaFile) }

func embedded(name string) []byte {
	data, err := agentteam.Roster.ReadFile("roster/" + name)
	if err != nil {
		panic(err) // the binary was built without its own files
	}
	return data
}

// loader merges layers into one roster and collects all that is wrong with them.
type loader struct {
	layers   []*layer // the user's, in order
	roster   Roster
	origins  map[string]origin   // by key, such as "members.opus.model": where it was last set
	added    map[string][]origin // for a list that adds up: where each element was set
	problems []note
	warnings []note
}

// read parses and merges the files that exist. A text in drafts stands in for the file of that name.
func (s Sources) read(drafts map[string][]byte) *loader {
	l := s.parse(drafts)
	if len(l.problems) > 0 {
		return l
	}
	return merged(l.layers)
}

// parse returns a loader that has only the layers, or the problems that kept files from being layers.
func (s Sources) parse(drafts map[string][]byte) *loader {
	l := &loader{}
	addFile := func(kind Layer, file string) {
		data, drafted := drafts[file]
		var err error
		if !drafted {
			data, err = readFile(file)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return
		}
		if err != nil {
			l.problem(origin{}, "", "read the roster: %v", err)
		} else if layer := l.parse(kind, file, data); layer != nil {
			if filepath.Base(file) == TeamsFile {
				layer.underPipelines()
			}
			l.layers = append(l.layers, layer)
		}
	}
	add := func(kind Layer, file string) {
		if !s.NoTeams {
			addFile(kind, teamsBeside(file))
		}
		addFile(kind, file)
	}
	plugins, _ := fs.Glob(os.DirFS(string(s.Home)), "plugins/*/team.json") // only a bad pattern fails
	for _, file := range plugins {
		add(PluginLayer, s.Home.Path(file))
	}
	add(HomeLayer, s.Home.Roster())
	if s.Root != "" {
		add(ProjectLayer, s.ProjectFile())
	}
	return l
}

// readFile reads one byte past the limit. A repository may hold a link to a device, which could block for ever.
func readFile(file string) ([]byte, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", file)
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxBytes+1))
}

func newLoader(layers []*layer) *loader {
	return &loader{
		layers: layers, roster: Roster{Assignment: Assignment{}},
		origins: map[string]origin{}, added: map[string][]origin{},
	}
}

func (l *loader) bundled(name string) *layer {
	return l.parse(BundledLayer, "the bundled "+name, embedded(name))
}

// lay puts a layer over what the roster has so far.
func (l *loader) lay(y *layer) { l.decode(y.top(), reflect.ValueOf(&l.roster).Elem()) }

// merged lays layers over the bundled roster, and validates the outcome.
func merged(layers []*layer) *loader {
	l := newLoader(layers)
	r := &l.roster
	for _, name := range []string{"team.json", "squads.json", "pipelines.json"} {
		l.lay(l.bundled(name))
	}
	for name, role := range r.Roles {
		role.Prompt = strings.TrimSpace(string(embedded("roles/" + name + ".md")))
		r.Roles[name] = role
	}
	r.Bundled = !slices.ContainsFunc(layers, func(y *layer) bool { return y.listsMembers(r.Members) })
	if !r.Bundled {
		r.Members, r.Assignment = nil, Assignment{}
		l.forget("members")
		l.forget("assignment")
	}
	for _, layer := range layers {
		l.lay(layer)
		r.Files = append(r.Files, layer.file)
	}
	l.validate()
	return l
}

func (l *loader) result() (*Roster, error) {
	if len(l.problems) > 0 {
		return nil, l.failure()
	}
	l.roster.Warnings, l.roster.Origins = messages(l.warnings), l.valueOrigins()
	return &l.roster, nil
}

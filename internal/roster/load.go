package roster

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	agentteam "agent-team"
	"agent-team/internal/fail"
	"agent-team/internal/home"
)

// Load reads the bundled roster and lays the home's team.json, if there is
// one, over it. An error is a *fail.Error with exit code 2 around an *Invalid.
func Load(h home.Dir) (*Roster, error) {
	l := &loader{roster: Roster{Assignment: Assignment{}}, origins: map[string]origin{}}
	base := l.parse("the bundled team.json", embedded("team.json"))
	layers := l.read(h.Roster())
	if len(l.problems) > 0 {
		return nil, l.failure()
	}

	l.merge(base)
	l.roster.Bundled = !slices.ContainsFunc(layers, (*layer).listsMembers)
	if !l.roster.Bundled {
		l.roster.Members, l.roster.Assignment = nil, Assignment{}
	}
	for _, layer := range layers {
		l.merge(layer)
		l.roster.Files = append(l.roster.Files, layer.file)
	}
	l.validate()
	if len(l.problems) > 0 {
		return nil, l.failure()
	}
	l.roster.Warnings = messages(l.warnings)
	return &l.roster, nil
}

// Starter is the team.json that a new home gets: the bundled members and
// assignment, with comments, ready to edit.
func Starter() []byte { return embedded("starter.jsonc") }

func embedded(name string) []byte {
	data, err := agentteam.Roster.ReadFile("roster/" + name)
	if err != nil {
		panic(err) // the binary was built without its own files
	}
	return data
}

// loader merges layers into one roster and collects all that is wrong with them.
type loader struct {
	roster   Roster
	origins  map[string]origin // by key, such as "members.opus.model": where it was last set
	problems []note
	warnings []note
}

// read parses the files that exist, in order.
func (l *loader) read(files ...string) []*layer {
	var layers []*layer
	for _, file := range files {
		data, err := readAtMost(file, maxBytes+1)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			l.problems = append(l.problems, note{text: fmt.Sprintf("read the roster: %v", err)})
		} else if layer := l.parse(file, data); layer != nil {
			layers = append(layers, layer)
		}
	}
	return layers
}

func readAtMost(file string, limit int64) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}

func (l *loader) merge(from *layer) {
	l.decode(node{from, "", &from.root}, reflect.ValueOf(&l.roster).Elem())
}

// note is a problem or a warning.
type note struct {
	at        origin
	key, text string
}

// problem refuses the roster. A key gets one problem at most, since a second would only follow from the first.
func (l *loader) problem(at origin, key, format string, args ...any) {
	if len(l.problems) <= maxNotes && (key == "" || !l.failed(key)) {
		l.problems = append(l.problems, note{at, key, fmt.Sprintf(format, args...)})
	}
}

// failed reports whether the key has a problem, or the invoke that should have held it.
func (l *loader) failed(key string) bool {
	return slices.ContainsFunc(l.problems, func(n note) bool {
		return n.key == key || strings.HasSuffix(n.key, ".invoke") && strings.HasPrefix(key, n.key+".")
	})
}

func (l *loader) warn(at origin, key, format string, args ...any) {
	if len(l.warnings) <= maxNotes {
		l.warnings = append(l.warnings, note{at, key, fmt.Sprintf(format, args...)})
	}
}

// messages renders notes in the order of their places, the first maxNotes of them.
func messages(notes []note) []string {
	slices.SortStableFunc(notes, func(a, b note) int {
		return cmp.Or(cmp.Compare(a.at.file(), b.at.file()), cmp.Compare(a.at.offset, b.at.offset))
	})
	var lines []string
	for i, n := range notes {
		if i == maxNotes {
			return append(lines, "and more")
		}
		parts := slices.DeleteFunc([]string{n.at.String(), n.key, n.text}, func(part string) bool { return part == "" })
		lines = append(lines, strings.Join(parts, ": "))
	}
	return lines
}

// Invalid is a roster that cannot be used.
type Invalid struct {
	Problems []string
	Warnings []string
}

func (e *Invalid) Error() string {
	if len(e.Problems) == 1 {
		return e.Problems[0]
	}
	return "the roster has several problems:\n  " + strings.Join(e.Problems, "\n  ")
}

// failure offers the warnings as hints: a misspelt key is often why another is missing.
func (l *loader) failure() error {
	invalid := &Invalid{Problems: messages(l.problems), Warnings: messages(l.warnings)}
	return &fail.Error{Err: invalid, Code: fail.WrongCall, Hints: slices.Clone(invalid.Warnings)}
}

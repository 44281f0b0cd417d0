package roster

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agent-team/internal/sanitize"
)

// Limits far above any real roster.
const (
	maxBytes      = 1 << 20
	maxContainers = 10_000 // bounds the parser's recursion before maxDepth can be checked
	maxDepth      = 32
	maxMembers    = 200
	maxNotes      = 50
)

// layer is one team.json, parsed with its comments and positions intact.
type layer struct {
	kind Layer
	file string
	text []byte
	root hujson.Value
}

// origin is a place in a layer. The zero origin is nowhere.
type origin struct {
	layer  *layer
	offset int
}

func (o origin) file() string {
	if o.layer == nil {
		return ""
	}
	return o.layer.file
}

func (o origin) String() string {
	if o.layer == nil {
		return ""
	}
	column := o.offset - bytes.LastIndexByte(o.layer.text[:o.offset], '\n')
	return fmt.Sprintf("%s: line %d, column %d", o.layer.file, o.line(), column)
}

func (o origin) line() int { return 1 + bytes.Count(o.layer.text[:o.offset], []byte("\n")) }

// parse returns nil, and records why, when the file's keys are not worth reading.
func (l *loader) parse(kind Layer, file string, data []byte) *layer {
	refuse := func(format string, args ...any) *layer {
		l.problem(origin{}, "", "%s: %s", file, fmt.Sprintf(format, args...))
		return nil
	}
	if len(data) > maxBytes {
		return refuse("larger than the limit of %d MB", maxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	switch {
	case err != nil:
		return refuse("%v", err)
	case len(bytes.TrimSpace(text)) == 0:
		return refuse("the file is empty; delete it to use the bundled roster")
	case bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) > maxContainers:
		return refuse("too large or nested too deeply: more than %d objects and lists", maxContainers)
	}

	// The parser wants a newline after a comment on the last line.
	y := &layer{kind: kind, file: file, text: append(bytes.TrimRight(text, "\r\n"), '\n')}
	if i := bytes.IndexRune(y.text, '\uFFFD'); i >= 0 {
		l.problem(origin{y, i}, "", "a character cannot be read; save the file as UTF-8")
		return nil
	}
	y.root, err = hujson.Parse(y.text)
	if err != nil {
		return refuse("%s", sanitize.Line(strings.TrimPrefix(err.Error(), "hujson: "), 200))
	}
	root := y.top()
	if root.kind() != '{' {
		l.mismatch(root, "an object")
		return nil
	}
	// A newer format may mean anything by the other keys, so nothing is said about them.
	if v := root.child("version"); v.kind() == '0' && v.literal().Float() > version {
		l.problem(v.origin(), v.key, "%s is newer than this team reads, which is %d; update agent-team",
			v.literal(), version)
		return nil
	}
	if deep := tooDeep(root, maxDepth); deep.value != nil {
		l.problem(deep.origin(), "", "nested more than %d levels deep", maxDepth)
		return nil
	}
	return y
}

// tooDeep finds a value that lies more than room levels below n.
func tooDeep(n node, room int) node {
	if room < 0 {
		return n
	}
	inside := n.elements()
	for _, e := range n.entries() {
		inside = append(inside, e.node)
	}
	for _, child := range inside {
		if deep := tooDeep(child, room-1); deep.value != nil {
			return deep
		}
	}
	return node{}
}

func (y *layer) top() node { return node{y, "", &y.root} }

// listsMembers is false for a file that at most adjusts the bundled members, by name and with no invoke.
func (y *layer) listsMembers(bundled []Member) bool {
	return slices.ContainsFunc(y.top().child("members").elements(), func(m node) bool {
		return m.child("invoke").kind() != 'n' || !slices.Contains(names(bundled), m.label())
	})
}

// TeamsFile is the name of a file that holds only a map of pipelines. It is a layer just below the team.json beside it.
const TeamsFile = "teams.json"

func teamsBeside(file string) string { return filepath.Join(filepath.Dir(file), TeamsFile) }

// underPipelines makes a teams.json read as a team.json with that one key. Every position stays true.
func (y *layer) underPipelines() {
	name := hujson.Value{Value: hujson.String("pipelines"), StartOffset: y.root.StartOffset}
	object := &hujson.Object{Members: []hujson.ObjectMember{{Name: name, Value: y.root}}}
	y.root = hujson.Value{Value: object, StartOffset: y.root.StartOffset}
}

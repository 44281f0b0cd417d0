package roster

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"agent-team/internal/fail"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// trustVersion is the format of a record of trust.
const trustVersion = 1

// Trust is how a project's team.json stands with the user.
type Trust struct {
	File     string   `json:"file"`
	Hash     string   `json:"hash"`     // of what the file says, not of its comments or layout
	Needs    []string `json:"needs"`    // the keys that wait for trust; none when the file is harmless
	Settings []string `json:"settings"` // all that it says, one printable line a value
	Recorded bool     `json:"recorded"`

	sources Sources
	hashes  []string // one for each of the project's files
	newer   error    // a record is of a later format, which may set conditions that this build cannot read
}

// Granted reports whether the file may take effect.
func (t *Trust) Granted() bool { return t.Recorded || len(t.Needs) == 0 }

// Trust reads the project's file, which must be valid. It is nil when there is no such file.
func (s Sources) Trust() (*Trust, error) {
	l := s.read(nil)
	if _, err := l.result(); err != nil {
		return nil, err
	}
	return s.judge(l), nil
}

// Record trusts the file as it was read, whatever has become of it since. Versions
// trusted earlier stay so, because worktrees of one repository may be on different branches.
func (t *Trust) Record() error {
	if t.newer != nil {
		return t.newer
	}
	for _, hash := range t.hashes {
		err := store.WriteJSON(t.recordFile(hash), struct {
			Version    int    `json:"version"`
			Repository string `json:"repository"`
		}{trustVersion, t.sources.Repository})
		if err != nil {
			return fmt.Errorf("record the trust in %s: %w", t.File, err)
		}
	}
	t.Recorded = true
	return nil
}

// Revoke forgets every trusted version of the project's file.
func (s Sources) Revoke() error { return os.RemoveAll(s.trustDir()) }

func (s Sources) trustDir() string { return s.Home.Path("trust", digest([]byte(s.Repository))[:32]) }

func (t *Trust) recordFile(hash string) string {
	return filepath.Join(t.sources.trustDir(), hash+".json")
}

func (t *Trust) hasRecord(hash string) bool {
	data, err := os.ReadFile(t.recordFile(hash))
	var record struct{ Version int }
	if json.Unmarshal(data, &record) == nil && record.Version > trustVersion {
		t.newer = fail.Usage("%s has format %d, and this team reads up to %d",
			t.recordFile(hash), record.Version, trustVersion).
			Hint("upgrade agent-team, or trust the project afresh: team trust --revoke && team trust")
		return false
	}
	return err == nil
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (s Sources) judge(l *loader) *Trust {
	project := l.project()
	if project == nil {
		return nil
	}
	t := &Trust{sources: s, Needs: []string{}, Settings: []string{}}
	var files []string
	waiting := false // a file needs trust and lacks it
	for _, y := range project {
		content := substance(y.root)
		t.Hash, files = digest(content.Pack()), append(files, y.file)
		t.hashes, t.Settings = append(t.hashes, t.Hash), append(t.Settings, flatten("", node{y, "", &content})...)
		recorded, needs := t.hasRecord(t.Hash), l.needsTrust(y)
		t.Needs = append(t.Needs, needs...)
		t.Recorded = t.Recorded || recorded
		waiting = waiting || !recorded && len(needs) > 0
	}
	t.File, t.Recorded = strings.Join(files, " with "), t.Recorded && !waiting
	return t
}

// needsTrust lists the keys of the project's file that are not known to be
// harmless. It names only the exceptions, so a new key needs trust by default.
func (l *loader) needsTrust(file *layer) []string {
	below, safe := l.belowProject().roster.Rules, map[string]bool{}
	for rule := range l.roster.Rules.All() {
		safe[rule.Key] = rule.safeOver(below)
	}
	keys := []string{}
	for _, e := range file.top().entries() {
		empty := (e.kind() == '{' || e.kind() == '[') && len(e.entries())+len(e.elements()) == 0
		switch {
		case isRemark(e.name), empty, e.name == "version", e.name == "policies", e.name == "instructions":
		case e.name == "rules":
			for _, rule := range e.entries() {
				if !isRemark(rule.name) && !safe[rule.name] {
					keys = append(keys, rule.key)
				}
			}
		default:
			keys = append(keys, e.key)
		}
	}
	return keys
}

// substance is a file without its comments and layout. Of the remarks only _comment
// goes, since the others are settings in some places: _JAVA_OPTIONS is a variable.
func substance(root hujson.Value) hujson.Value {
	root = root.Clone()
	for v := range root.All() {
		if object, ok := v.Value.(*hujson.Object); ok {
			object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool {
				return m.Name.Value.(hujson.Literal).String() == "_comment"
			})
		}
	}
	root.Minimize()
	return root
}

// flatten cuts nothing and escapes whatever cannot be seen, so that a file can hide nothing from its reader.
func flatten(key string, n node) (lines []string) {
	word := func(name string) string {
		if validName(strings.TrimLeft(name, "_$")) {
			return name
		}
		return strconv.Quote(name)
	}
	for _, e := range n.entries() {
		lines = append(lines, flatten(strings.TrimPrefix(key+"."+word(e.name), "."), e.node)...)
	}
	for i, element := range n.elements() {
		if element.kind() == '{' && element.label() != "" {
			lines = append(lines, flatten(key+"."+word(element.label()), element)...)
		} else {
			lines = append(lines, flatten(indexed(key, i), element)...)
		}
	}
	switch {
	case lines != nil || key == "":
		return lines
	case n.kind() == '"':
		return []string{key + ": " + strconv.Quote(n.literal().String())}
	default:
		return []string{key + ": " + n.value.String()}
	}
}

// Untrusted is a project's file that may not take effect yet.
type Untrusted struct {
	Trust   *Trust
	Without *Roster // the other layers alone: for showing, not for a run
}

func (e *Untrusted) Error() string {
	keys := sanitize.Line(strings.Join(e.Trust.Needs, ", "), 200)
	return fmt.Sprintf("%s is not trusted as it stands, and sets %s", e.Trust.File, keys)
}

// TrustHint is the way out of an *Untrusted.
const TrustHint = "if you know where the file came from, see what it sets and allow it: team trust"

func (l *loader) distrust(t *Trust) error {
	if t.newer != nil {
		return t.newer
	}
	below := l.belowProject()
	without, err := below.result()
	if err != nil {
		return err
	}
	without.Warnings = messages(l.warnings)
	return fail.Usage("%w", &Untrusted{t, without}).Hint(TrustHint)
}

// project is the project's layers: its teams.json and its team.json, as far as it has them.
func (l *loader) project() []*layer {
	if i := slices.IndexFunc(l.layers, func(y *layer) bool { return y.kind == ProjectLayer }); i >= 0 {
		return l.layers[i:]
	}
	return nil
}

// belowProject merges the same layers without the project's.
func (l *loader) belowProject() *loader { return merged(l.layers[:len(l.layers)-len(l.project())]) }

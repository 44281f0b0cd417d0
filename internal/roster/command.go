package roster

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// Command is a shell command. It is written as a string, or as an object when there is more to say of it.
type Command struct {
	Run   string `json:"run"`
	Paths Paths  `json:"paths,omitzero"` // none for a command that serves all work

	Exclusive bool  `json:"exclusive,omitzero"` // no other gate or setup command runs beside it
	JUnit     Paths `json:"junit,omitzero"`     // the reports that it writes
}

// commandObject is Command without its methods.
type commandObject Command

// Scoped reports whether the command runs only for work on its paths.
func (c Command) Scoped() bool { return len(c.Paths) > 0 }

// String is the command with its paths, for people.
func (c Command) String() string {
	text := c.Run
	if c.Scoped() {
		text += "  (for " + strings.Join(c.Paths, ", ") + ")"
	}
	if c.Exclusive {
		text += "  (exclusive)"
	}
	return text
}

// Equal reports whether both run the same, for the same paths.
func (c Command) Equal(other Command) bool {
	return c.Run == other.Run && slices.Equal(c.Paths, other.Paths)
}

// MarshalJSON writes the shorter form, and leaves && readable.
func (c Command) MarshalJSON() ([]byte, error) {
	var value any = c.Run
	if c.Scoped() || c.Exclusive || len(c.JUnit) > 0 {
		value = commandObject(c)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// UnmarshalJSON reads either form.
func (c *Command) UnmarshalJSON(data []byte) error {
	*c = (Command{})
	if bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*commandObject)(c))
	}
	return json.Unmarshal(data, &c.Run)
}

// Scopes maps each scoped command to its paths. One that is listed several times
// has all their paths, and is left out if it is also listed without any.
func Scopes(lists ...[]Command) map[string]Paths {
	all, scopes := slices.Concat(lists...), map[string]Paths{}
	for _, c := range all {
		run := strings.TrimSpace(c.Run)
		scopes[run] = append(scopes[run], c.Paths...)
	}
	for _, c := range all {
		if !c.Scoped() {
			delete(scopes, strings.TrimSpace(c.Run))
		}
	}
	return scopes
}

// decodeCommand refuses whatever would make a gate that can never run or never fail.
func (l *loader) decodeCommand(n node, c *Command) {
	if n.kind() == '"' {
		c.Run = n.literal().String()
		return
	} else if n.kind() != '{' {
		l.mismatch(n, `a string, or an object with "run" and "paths"`)
		return
	}
	l.decodeStruct(n, reflect.ValueOf(c).Elem())
	if strings.TrimSpace(c.Run) == "" {
		l.problem(n.origin(), n.key, `a command needs some text in "run"`)
	}
	if c.Paths != nil && !c.Scoped() {
		l.refuse(n.key+".paths", "name at least one path, or leave the key out for a command that always runs")
	}
	l.validateGlobs(n.key+".paths", c.Paths)
	l.validateGlobs(n.key+".junit", c.JUnit)
	l.forget(n.key) // a list is one value, with one origin
}

package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tailscale/hujson"
)

// object reads the fields of one JSON object.
type object struct {
	decoder  *decoder
	where    string
	fields   map[string]hujson.Value // without the empty ones
	misspelt map[string]bool
}

func (d *decoder) object(v hujson.Value, where string, known ...string) object {
	o := object{d, where, map[string]hujson.Value{}, map[string]bool{}}
	seen := map[string]bool{}
	for _, member := range v.Value.(*hujson.Object).Members {
		key := member.Name.Value.(hujson.Literal).String()
		switch {
		case seen[key]:
			o.problem("%q is given twice", key)
		case slices.Contains(known, key):
			seen[key] = true
			if !empty(member.Value) {
				o.fields[key] = member.Value
			}
		case !strings.HasPrefix(key, "_") && key != "$schema":
			o.unknown(key, member.Value, known)
		}
	}
	return o
}

// unknown refuses a key when ignoring it would lose part of the plan, and otherwise warns of it.
func (o object) unknown(key string, value hujson.Value, known []string) {
	meant := meantKey(key, known)
	switch {
	case meant != "" && !empty(value):
		o.misspelt[meant] = true
		o.problem("unknown key %q; did you mean %q?", key, meant)
	case holdsSubtask(value.String()):
		o.problem(`unknown key %q holds a subtask; move that into the plan's "subtasks"`, key)
	default:
		o.decoder.warnings.add("%s: unknown key %q, ignored", o.where, key)
	}
}

func (o object) problem(format string, args ...any) {
	o.decoder.problems.add("%s: %s", o.where, fmt.Sprintf(format, args...))
}

func (o object) require(key, what string) {
	if _, ok := o.fields[key]; !ok && !o.misspelt[key] {
		o.problem("%q is missing or empty; give %s", key, what)
	}
}

func (o object) text(key string) string {
	v, present := o.fields[key]
	if !present {
		return ""
	}
	s, ok := scalar(v)
	if !ok {
		o.problem("%q must be one string", key)
	}
	return s
}

func (o object) command(key string) string {
	s := o.text(key)
	if strings.ContainsRune(s, 0) {
		o.problem("%q has a NUL character, which no command can hold", key)
	}
	return s
}

func (o object) truth(key string) bool {
	v, present := o.fields[key]
	if present && v.Value.Kind() != 't' && v.Value.Kind() != 'f' {
		o.problem("%q must be true or false, without quotes", key)
	}
	return present && v.Value.Kind() == 't'
}

func (o object) texts(key string) []string {
	var list []string
	for _, v := range o.items(key) {
		s, ok := scalar(v)
		if !ok {
			o.problem("%q must be a list of strings", key)
			return nil
		}
		list = append(list, s)
	}
	return list
}

func (o object) objects(key string) []hujson.Value {
	items := o.items(key)
	notObject := func(v hujson.Value) bool { return v.Value.Kind() != '{' }
	if slices.ContainsFunc(items, notObject) {
		o.problem("%q must be a list of objects", key)
	}
	return slices.DeleteFunc(items, notObject)
}

// items returns a list without its empty items; a lone value is a list of one.
func (o object) items(key string) []hujson.Value {
	v, present := o.fields[key]
	if !present {
		return nil
	}
	if list, ok := v.Value.(*hujson.Array); ok {
		return slices.DeleteFunc(slices.Clone(list.Elements), empty)
	}
	return []hujson.Value{v}
}

// scalar reads a string, or a number as its digits: models like to number their subtasks.
func scalar(v hujson.Value) (string, bool) {
	if kind := v.Value.Kind(); kind != '"' && kind != '0' {
		return "", false
	}
	return strings.TrimSpace(v.Value.(hujson.Literal).String()), true
}

// empty reports whether v is null, a blank string, or a list of nothing else.
func empty(v hujson.Value) bool {
	if list, ok := v.Value.(*hujson.Array); ok {
		return !slices.ContainsFunc(list.Elements, func(item hujson.Value) bool { return !empty(item) })
	}
	s, ok := scalar(v)
	return ok && s == "" || v.Value.Kind() == 'n'
}

// otherNames are what authors call a key from memory, in the form that normalKey gives.
var otherNames = map[string][]string{
	"subtasks":         {"tasks"},
	"integration_test": {"integration", "integrationcommand", "integrationtestcommand", "test"},
	"acceptance":       {"acceptancecriteria", "criteria"},
	"test":             {"testcommand", "testcmd"},
	"depends_on":       {"depends", "dependencies", "deps", "needs", "requires", "after", "blockedby"},
}

func normalKey(key string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(key))
}

func letters(key string) []byte { return slices.Sorted(slices.Values([]byte(key))) }

// meantKey returns the known key that key is a mistake for, or "". It is stricter
// than a suggestion needs to be, because a match refuses the plan: "rules" is not "files".
func meantKey(key string, known []string) string {
	if len(key) > MaxIDLength {
		return ""
	}
	key = normalKey(key)
	for _, name := range known {
		want := normalKey(name)
		distance := levenshtein.ComputeDistance(key, want)
		swapped := distance == 2 && slices.Equal(letters(key), letters(want))
		if distance <= min(len(want)/4, 2) || swapped || slices.Contains(otherNames[name], key) {
			return name
		}
	}
	return ""
}

package roster

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"agent-team/internal/fail"
)

// decode lays the value at n over dst: objects key by key, members name by
// name, and lists whole. It walks the tree itself because encoding/json stops
// at the first mistake, forgets positions and lets a repeated key win silently.
func (l *loader) decode(n node, dst reflect.Value) {
	if n.kind() == 'n' && dst.Kind() != reflect.Pointer {
		return // null leaves the earlier layer's value, unless "none" is a value of its own
	}
	if n.kind() == 'n' {
		l.forget(n.key)
	}
	l.origins[n.key] = n.origin()
	target := dst.Addr().Interface()
	switch target := target.(type) {
	case *[]Member:
		l.decodeMembers(n, target)
		return
	case *Command:
		l.decodeCommand(n, target)
		return
	case *Assignment:
		l.decodeAssignment(n, *target)
		return
	case *Instructions:
		l.decodeInstructions(n, target)
		return
	case *map[string]Squad:
		decodeByName(l, n, target, ValidSquadID, "a squad's id: "+SquadIDRule)
		return
	case *map[string]Role:
		decodeByName(l, n, target, validName, "a role's name: "+nameRule)
		return
	case *map[string]Pipeline:
		decodeByName(l, n, target, validName, "a pipeline's name: "+nameRule)
		return
	case *Stage:
		l.decodeStage(n, target)
		return
	case *map[string]*string:
		l.decodeEnv(n, target)
		return
	}
	_, custom := target.(json.Unmarshaler)
	switch {
	case !custom && dst.Kind() == reflect.Struct:
		l.decodeStruct(n, dst)
	case dst.Kind() == reflect.Pointer && dst.Type().Elem().Kind() == reflect.Struct && n.kind() != 'n':
		if dst.IsNil() {
			dst.Set(reflect.New(dst.Type().Elem()))
		}
		l.decode(n, dst.Elem())
	case !custom && dst.Kind() == reflect.Slice:
		l.decodeList(n, dst)
	default:
		value := reflect.New(dst.Type())
		if json.Unmarshal(n.literal(), value.Interface()) != nil {
			l.mismatch(n, expected(target))
			return
		}
		dst.Set(value.Elem())
	}
}

func expected(target any) string {
	switch target.(type) {
	case *Duration:
		return `a duration such as "90s", "30m" or "2h"`
	case *StageRef:
		return "a role or an index"
	case *int, **int:
		return "a whole number"
	case *float64, **float64:
		return "a number"
	case *bool, **bool:
		return "true or false"
	default:
		return "a string"
	}
}

func (l *loader) mismatch(n node, want string) {
	l.problem(n.origin(), n.key, "expected %s, found %s", want, n.describe())
}

// settings lists the keys of the object at n, without repeats and without those that are only for a reader.
func (l *loader) settings(n node) []entry { return l.entriesBut(n, isRemark) }

func (l *loader) entriesBut(n node, skip func(name string) bool) []entry {
	if n.kind() != '{' {
		l.mismatch(n, "an object")
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(n.entries(), func(e entry) bool {
		if skip(e.name) {
			return true
		}
		repeated := seen[e.name]
		if repeated {
			l.problem(e.nameAt, e.key, "the key appears twice; keep one")
		}
		seen[e.name] = true
		return repeated
	})
}

func isRemark(key string) bool {
	return strings.HasPrefix(key, "_") || slices.Contains([]string{"$schema", "notes", "updated", "detached_alt"}, key)
}

func jsonKey(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}

func (l *loader) decodeStruct(n node, dst reflect.Value) {
	fields := map[string]reflect.StructField{}
	for field := range dst.Type().Fields() {
		if field.Tag.Get("roster") != "derived" {
			fields[jsonKey(field)] = field
		}
	}
	for _, e := range l.settings(n) {
		field, known := fields[e.name]
		if !known {
			// Ignoring an empty object loses nothing.
			if e.kind() != '{' || len(e.entries()) > 0 {
				choices := fail.Choices(e.name, slices.Sorted(maps.Keys(fields)))
				l.warn(e.nameAt, e.key, "unknown key, ignored; %s", choices)
			}
			continue
		}
		value := dst.FieldByIndex(field.Index)
		if field.Tag.Get("roster") == "adds" {
			more := reflect.New(field.Type).Elem()
			l.decode(e.node, more)
			value.Set(reflect.AppendSlice(value, more))
			for i := range more.Len() {
				l.added[e.key] = append(l.added[e.key], l.origins[indexed(e.key, i)])
			}
		} else {
			l.decode(e.node, value)
		}
	}
}

// decodeList also takes one string or command for a list of one, and "" for an empty one.
func (l *loader) decodeList(n node, dst reflect.Value) {
	elements := n.elements()
	switch {
	case n.kind() == '"' && n.literal().String() != "",
		n.kind() == '{' && dst.Type().Elem() == reflect.TypeFor[Command]():
		elements = []node{{n.layer, indexed(n.key, 0), n.value}}
	case n.kind() != '"' && n.kind() != '[':
		l.mismatch(n, "a string or a list of strings")
		return
	}
	dst.Set(reflect.MakeSlice(dst.Type(), len(elements), len(elements)))
	for i, element := range elements {
		// A blank gate would be green, and a blank path would mean everywhere.
		if element.kind() == 'n' || element.kind() == '"' && strings.TrimSpace(element.literal().String()) == "" {
			l.mismatch(element, "some text")
		}
		l.decode(element, dst.Index(i))
	}
}

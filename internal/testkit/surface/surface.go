// Package surface holds the program to what others may have built on: its commands, flags, routes and JSON keys.
package surface

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

const growCommand = "go test ./internal/cli ./internal/journal ./internal/view/board -run TestSurface -grow-surface"

var grow = flag.Bool("grow-surface", false, "add what is new to the files in testdata/surface")

// Hold compares what there is now with the file of that name in testdata/surface. A line is added to one, and never leaves it.
func Hold(t *testing.T, name string, now []string) {
	t.Helper()
	golden := filepath.Join(testkit.Root(), "testdata", "surface", name)
	data, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("this was promised, and is gone or changed: %s", line)
		}
	}
	if *grow {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, now))))
		testkit.WriteFile(t, golden, strings.Join(all, "\n")+"\n")
		return
	}
	for _, line := range now {
		if !slices.Contains(promised, line) {
			t.Errorf("this is new: %s\nto promise it for good: %s", line, growCommand)
		}
	}
}

// Keys lists what is inside a value of type t.
func Keys(path string, t reflect.Type) []string { return keys(path, t, map[reflect.Type]string{}) }

// keys is given the path of each type that it is inside, so that it ends at a type that holds itself.
func keys(path string, t reflect.Type, inside map[reflect.Type]string) (lines []string) {
	if outer, again := inside[t]; again {
		return []string{"json " + path + " has the keys of " + outer}
	}
	fields := map[string]jsonField{}
	switch t.Kind() {
	case reflect.Pointer:
		return keys(path, t.Elem(), inside)
	case reflect.Slice:
		return keys(path+"[]", t.Elem(), inside)
	case reflect.Map:
		fields["*"] = jsonField{StructField: reflect.StructField{Type: t.Elem()}}
	case reflect.Struct:
		inside[t] = path
		defer delete(inside, t)
		fields = jsonFields(t)
		if status, extends := t.FieldByName("Status"); extends && status.Anonymous {
			lines = append(lines, "json "+path+" has the keys of status")
			maps.DeleteFunc(fields, func(_ string, f jsonField) bool { return f.Index[0] == status.Index[0] })
		}
	}
	for key, f := range fields {
		kind := jsonType(f.Type)
		if f.optional {
			kind = strings.TrimSuffix(kind, " or null") + ", or left out"
		}
		lines = append(lines, "json "+path+"."+key+": "+kind)
		lines = append(lines, keys(path+"."+key, f.Type, inside)...)
	}
	return lines
}

type jsonField struct {
	reflect.StructField
	optional bool
}

// jsonFields are a struct's fields by key. Of two with one key the shallower counts, as it does for encoding/json.
func jsonFields(t reflect.Type) map[string]jsonField {
	fields := map[string]jsonField{}
	for f := range t.Fields() {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && key == "":
			inner := f.Type
			if inner.Kind() == reflect.Pointer {
				inner = inner.Elem()
			}
			for key, promoted := range jsonFields(inner) {
				promoted.Index = slices.Concat(f.Index, promoted.Index)
				if old, taken := fields[key]; !taken || len(promoted.Index) < len(old.Index) {
					fields[key] = promoted
				}
			}
		case f.IsExported() && key != "-":
			fields[cmp.Or(key, f.Name)] = jsonField{f, strings.Contains(options, "omit")}
		}
	}
	return fields
}

// jsonType asks the encoder, since a type may marshal itself.
func jsonType(t reflect.Type) string {
	if t == reflect.TypeFor[json.RawMessage]() {
		return "passed on from a command"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return jsonType(t.Elem()) + " or null"
	case reflect.Slice:
		return "list of " + jsonType(t.Elem())
	case reflect.Map:
		return "object"
	}
	data, _ := json.Marshal(reflect.Zero(t).Interface())
	switch first := string(data[:1]); {
	case first == `"` && t.Kind() == reflect.Struct && len(jsonFields(t)) > 0:
		return "string or object"
	case first == `"`:
		return "string"
	case first == "{":
		return "object"
	case first == "f":
		return "boolean"
	case t.Kind() == reflect.Float64:
		return "number"
	default:
		return "integer"
	}
}

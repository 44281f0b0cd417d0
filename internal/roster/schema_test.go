package roster

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tailscale/hujson"
)

func schema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	var s jsonschema.Schema
	must(t, json.Unmarshal(Schema(), &s))
	return &s
}

func TestSchemaHasTheKeysOfTheTypes(t *testing.T) {
	s := schema(t)
	for _, seat := range protocolSeats {
		seat, _, _ = strings.Cut(seat, ".")
		if s.Properties["assignment"].Properties[seat] == nil {
			t.Errorf("roster/%s lacks the seat %s", schemaFile, seat)
		}
	}
	delete(s.Properties, "$schema")
	compareSchema(t, "team", s, reflect.TypeFor[Roster]())
}

func compareSchema(t *testing.T, key string, s *jsonschema.Schema, typ reflect.Type) {
	if s == nil {
		t.Errorf("roster/%s lacks %s", schemaFile, key)
		return
	}
	if len(s.AllOf)+len(s.Enum) > 0 {
		return // a shared definition or a choice of words, which TestSchemaAgreesWithLoad tries
	}
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	want := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number",
		reflect.Slice: "array", reflect.Map: "object", reflect.Struct: "object",
	}[typ.Kind()]
	if s.Type != want && !slices.Contains(s.Types, want) {
		t.Errorf("%s is not of type %s in the schema", key, want)
	}
	switch typ.Kind() {
	case reflect.Slice:
		compareSchema(t, key+"[]", s.Items, typ.Elem())
	case reflect.Map:
		compareSchema(t, key+".*", s.AdditionalProperties, typ.Elem())
	case reflect.Struct:
		extra := maps.Clone(s.Properties)
		for field := range typ.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Tag.Get("roster") != "derived" {
				compareSchema(t, key+"."+name, s.Properties[name], field.Type)
				delete(extra, name)
			}
		}
		equal(t, "keys of "+key+" that only the schema has", slices.Sorted(maps.Keys(extra)), nil)
	}
}

func TestSchemaAgreesWithLoad(t *testing.T) {
	resolved, err := schema(t).Resolve(nil)
	must(t, err)
	for _, text := range []string{
		string(Starter()), string(embedded("team.json")), prose(t), everyKey,
		member(`"pool": "p", "max_parallel": 1, "price": {"input": 1, "output": 2.5}, "invoke": {"consult": "ask <channel>", "tty": true, "env": {"A": null}}`),
		`{"rules": {"independence": "member", "confine": "require"}}`, `{"rules": {"independence": "provider", "confine": "off"}}`,
		`{"polices": ["x"]}`, `{"version": 2}`, `{"rules": {"max_calls": 0}}`, `{"rules": {"budget_usd": 0}}`, `{"rules": {"confine": "on"}}`,
		`{"rules": {"call_timeout": true}}`, `{"assignment": {"executor": {"easy": "opus"}}}`, `{"assignment": {"verifier": 3}}`,
		`{"members": [{"model": "opus"}]}`, `{"project": {"setup": 1}}`,
		ownSquads, `{"squads": {"Web": {"owns": "web"}}}`, `{"squads": {"docs": {"own": "web"}}}`, `{"squads": {"docs": {"match": {"priority": "1"}}}}`,
		`{"project": {"setup": {"run": "a", "paths": "b"}, "gates": {"subtask": ["a", {"run": "a", "paths": ["b"]}]}}}`,
		`{"project": {"setup": [{"paths": ["b"]}]}}`, `{"project": {"setup": {"run": "a", "paths": []}}}`, `{"rules": {"gate_retries": -1}}`,
	} {
		standard, err := hujson.Standardize([]byte(text))
		must(t, err)
		var instance any
		must(t, json.Unmarshal(standard, &instance))
		r, err := loadText(t, text)
		if clean, verdict := err == nil && len(r.Warnings) == 0, resolved.Validate(instance); clean != (verdict == nil) {
			t.Errorf("%.80s: loads cleanly: %t, but the schema says: %v", text, clean, verdict)
		}
	}
}

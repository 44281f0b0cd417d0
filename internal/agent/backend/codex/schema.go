package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// strict rewrites a schema for the service's strict mode, in which an object must require all its
// properties and allow no others. One that was optional may be null instead. Keys keep their order,
// which is the order in which the model writes.
func strict(schema json.RawMessage) string { return tighten(gjson.ParseBytes(schema)) }

func tighten(schema gjson.Result) string {
	if schema.IsArray() {
		var choices []string
		for _, choice := range schema.Array() {
			choices = append(choices, tighten(choice))
		}
		return "[" + strings.Join(choices, ",") + "]"
	}
	if !schema.IsObject() {
		return schema.Raw
	}
	var members []string
	for key, value := range schema.ForEach {
		switch key.Str {
		case "$schema", "required", "additionalProperties":
		case "properties":
			members = append(members, properties(value, schema.Get("required").Array()))
		case "items", "anyOf":
			members = append(members, key.Raw+":"+tighten(value))
		case "$defs", "definitions":
			members = append(members, key.Raw+":"+mapValues(value, func(_, definition gjson.Result) string { return tighten(definition) }))
		default:
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// properties returns the three members that say what an object holds.
func properties(all gjson.Result, required []gjson.Result) string {
	schemas := mapValues(all, func(name, schema gjson.Result) string {
		if slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str }) {
			return tighten(schema)
		}
		return `{"anyOf":[` + tighten(schema) + `,{"type":"null"}]}`
	})
	return `"properties":` + schemas + `,"required":` + all.Get("@keys").Raw + `,"additionalProperties":false`
}

func mapValues(object gjson.Result, change func(key, value gjson.Result) string) string {
	var members []string
	for key, value := range object.ForEach {
		members = append(members, key.Raw+":"+change(key, value))
	}
	return "{" + strings.Join(members, ",") + "}"
}

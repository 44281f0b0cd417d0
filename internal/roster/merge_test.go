package roster

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

type settings = map[string]any

// anyLayer sets some of the keys of each kind: values, lists that are replaced, lists that add up, and members' fields.
func anyLayer(t *rapid.T, n int) settings {
	some := func(all settings) settings {
		for _, key := range slices.Sorted(maps.Keys(all)) {
			if !rapid.Bool().Draw(t, key) {
				delete(all, key)
			}
		}
		return all
	}
	list := func(prefix string) []any {
		return []any{fmt.Sprint(prefix, n, "a"), fmt.Sprint(prefix, n, "b")}[:rapid.IntRange(0, 2).Draw(t, "length")]
	}
	var members []any
	for _, name := range rapid.Permutation([]string{"one", "two"}).Draw(t, "members")[:rapid.IntRange(1, 2).Draw(t, "listed")] {
		m := some(settings{"model": fmt.Sprint(name, n), "enabled": n%2 == 0, "strengths": list("good"), "invoke": some(settings{"env": settings{fmt.Sprint("V", n%2): fmt.Sprint(n)}})})
		m["name"], members = name, append(members, m)
	}
	return some(settings{
		"members": members, "policies": list("policy"),
		"rules":   some(settings{"max_calls": n + 1, "commit": n%2 == 0, "writable": list("/w"), "no_work_dirs": list("/n")}),
		"project": some(settings{"copy": list("file"), "gates": some(settings{"subtask": list("s"), "integration": list("i")})}),
	})
}

// layOver is the documented rule, said a second way.
func layOver(below, above settings) {
	for key, value := range above {
		old, _ := below[key].([]any)
		inner, isObject := below[key].(settings)
		switch {
		case key == "members":
			for _, m := range value.([]any) {
				i := slices.IndexFunc(old, func(o any) bool { return o.(settings)["name"] == m.(settings)["name"] })
				layOver(old[i].(settings), m.(settings))
			}
		case key == "policies" || key == "no_work_dirs":
			below[key] = append(append([]any{}, old...), value.([]any)...)
		case isObject:
			layOver(inner, value.(settings))
		default:
			below[key] = value
		}
	}
}

func TestLayersEqualTheOneFileThatTheyAddUpTo(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		_ = seed.Value.Set("1") // so that a failure repeats
	}
	rapid.Check(t, func(t *rapid.T) {
		parse := func(s settings) *layer {
			data, _ := json.Marshal(s)
			return new(loader).parse(PluginLayer, "team.json", data)
		}
		load := func(layers ...*layer) *Roster {
			r, err := merged(layers).result()
			if err != nil {
				t.Fatal(err)
			}
			r.Files, r.Origins, r.Warnings = nil, nil, nil
			return r
		}
		member := func(name string) any {
			return settings{"name": name, "provider": name, "invoke": settings{"method": "claude-ask"}}
		}
		flat := settings{"members": []any{member("one"), member("two")}, "assignment": settings{"orchestrator": "one", "executor": settings{"default": "one"}, "verifier": "two"}}
		layers := []*layer{parse(flat)}
		for n := range rapid.IntRange(1, 4).Draw(t, "layers") {
			next := anyLayer(t, n)
			layers = append(layers, parse(next))
			layOver(flat, next)
		}
		if got, want := load(layers...), load(parse(flat)); !reflect.DeepEqual(got, want) {
			t.Fatalf("the layers give\n%+v\nand one file\n%+v", got, want)
		}
	})
}

package roster

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestDocumentKeepsTheRest(t *testing.T) {
	const remove = "remove"
	tests := []struct {
		name, text, path string
		value            any
		want             string
	}{
		{"replace", `{"a": /* x */ 1 /* y */} // z`, "a", 2, `{"a": /* x */ 2 /* y */} // z`},
		{"inline", `{ "a": 1 }`, "b", "<x>", `{ "a": 1, "b": "<x>" }`},
		{"after a remark", "{\n\t\"a\": 1 // one\n}", "b", 2, "{\n\t\"a\": 1, // one\n\t\"b\": 2\n}"},
		{"trailing comma", "{\r\n  \"a\": 1,\r\n}", "b", []int{2, 3}, "{\r\n  \"a\": 1,\r\n  \"b\": [2, 3],\r\n}"},
		{"hugging bracket", "{\n \"a\": 1}", "b", 2, "{\n \"a\": 1,\n \"b\": 2}"},
		{"empty file", "{}\n", "a b c", 1, "{\n  \"a\": {\n    \"b\": {\"c\": 1}\n  }\n}\n"},
		{"null section", "{\n \"a\": null\n}", "a b", 1, "{\n \"a\": {\n  \"b\": 1\n }\n}"},
		{"member by name", `{"members": [{"name": "x"}]}`, "members y on", true, `{"members": [{"name": "x"}, {"name": "y", "on": true}]}`},
		{"whole line", "{\n  // about a\n  \"a\": 1,\n  \"b\": 2\n}", "a", remove, "{\n  // about a\n  \"b\": 2\n}"},
		{"last line", "{\r\n  \"a\": 1, // one\r\n  \"b\": 2\r\n}", "b", remove, "{\r\n  \"a\": 1 // one\r\n}"},
		{"first element", `{"a": ["x", "y"]}`, "a x", remove, `{"a": ["y"]}`},
		{"last element", `{"a": ["x", "y"]}`, "a y", remove, `{"a": ["x"]}`},
		{"bracket after a comment", "{\"a\": 1, // one\n \"b\": 2}", "b", remove, "{\"a\": 1 // one\n }"},
		{"absent", `{"a": 1}`, "b c", remove, `{"a": 1}`},
	}
	forms := map[string]func(string) string{
		"plain":           func(s string) string { return s },
		"byte-order mark": func(s string) string { return "\ufeff" + s },
		"UTF-16": func(s string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return wide
		},
	}
	for _, tt := range tests {
		for form, encode := range forms {
			t.Run(tt.name+"/"+form, func(t *testing.T) {
				d, err := newDocument([]byte(encode(tt.text)))
				must(t, err)
				if path := strings.Fields(tt.path); tt.value == remove {
					must(t, d.Remove(path...))
				} else {
					must(t, d.Set(tt.value, path...))
				}
				got, err := d.bytes()
				must(t, err)
				equal(t, "text", string(got), encode(tt.want))
			})
		}
	}
}

func TestDocumentEditsAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gap := func() string {
			return rapid.SampledFrom([]string{"", " ", "\n", "\r\n\t", " // kept, }\n", "/* kept,\n */"}).Draw(t, "gap")
		}
		text := "{" + gap() + `"a": 0` + gap() + "," + gap() + `"b": 0` + gap() + rapid.SampledFrom([]string{"", ","}).Draw(t, "comma") + gap() + "}"
		d, err := newDocument([]byte(text))
		want := map[string]int{"a": 0, "b": 0}
		for i, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 6).Draw(t, "keys") {
			if err != nil {
				break
			}
			if _, there := want[key]; there {
				delete(want, key)
				err = d.Remove(key)
			} else {
				want[key], err = i, d.Set(i, key)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		got, _ := hujson.Minimize([]byte(d.text))
		var read map[string]int
		if json.Unmarshal(got, &read) != nil || !maps.Equal(read, want) || strings.Count(d.text, "kept") != strings.Count(text, "kept") {
			t.Fatalf("%q became %q, want %v and every comment", text, d.text, want)
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

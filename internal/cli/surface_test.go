package cli

import (
	"cmp"
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/askcli"
	"agent-team/internal/backend"
	"agent-team/internal/backend/acp"
	"agent-team/internal/backend/claude"
	"agent-team/internal/backend/codex"
	"agent-team/internal/backend/gemini"
	"agent-team/internal/backend/grok"
	"agent-team/internal/channel"
	"agent-team/internal/doctor"
	"agent-team/internal/report"
	"agent-team/internal/roster"
	"agent-team/internal/run"
	"agent-team/internal/stats"
	"agent-team/internal/testkit"
)

var growSurface = flag.Bool("grow-surface", false, "add what is new to testdata/surface.txt")

// outputs is all that --json prints, under the name that the golden file gives it.
var outputs = []struct {
	name     string
	value    any
	commands string // "[]" before one that prints a list of them
}{
	{"status", report.Status{}, "run, resume, status, watch, stop, apply, undo, review, demo, tell, retry, accept, replan, []runs"},
	{"news", news{}, "next, reply, run, resume, review, retry, accept, replan"},
	{"report", report.Report{}, "report"},
	{"empty-review", report.EmptyReview{}, "review"},
	{"diff", diffResult{}, "diff"},
	{"reply", replyResult{}, "reply"},
	{"path", pathResult{}, "path"},
	{"sweep", run.Sweep{}, "[]clean"},
	{"stats", stats.Stats{}, "stats"},
	{"board", boardResult{}, "board"},
	{"init", initResult{}, "init"},
	{"doctor", doctor.Report{}, "doctor"},
	{"trust", trustView{}, "trust"},
	{"version", versionResult{}, "version"},
	{"schema", struct{}{}, "roster schema"},
	{"roster", rosterView{}, "roster show"},
	{"roster-check", rosterFindings{}, "roster check"},
	{"edit", roster.Edited{}, "roster add, roster remove, roster enable, roster disable, roster assign, squad new, squad remove, pipeline new, pipeline remove"},
	{"squad", squadView{}, "[]squad list, squad show"},
	{"explanation", explanation{}, "squad explain"},
	{"pipeline", pipelineView{}, "[]pipeline list, pipeline show"},
	{"answer", backend.Result{}, "ask"},                            // a wrapper's too
	{"channel", channel.State{}, "ask --status, []ask --channels"}, // likewise
}

// TestSurface holds the program to what others may have built on. A line is added to the golden file, and never leaves it.
func TestSurface(t *testing.T) {
	now := slices.Concat(commandSurface(t), wrapperSurface(), jsonSurface(), boardSurface(t))
	golden := filepath.Join(testkit.Root(), "testdata", "surface.txt")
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
	if *growSurface {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, now))))
		testkit.WriteFile(t, golden, strings.Join(all, "\n")+"\n")
		return
	}
	for _, line := range now {
		if !slices.Contains(promised, line) {
			t.Errorf("this is new: %s\nto promise it for good: go test ./internal/cli -run TestSurface -grow-surface", line)
		}
	}
}

func commandSurface(t *testing.T) (lines []string) {
	prints := map[string]bool{}
	for _, output := range outputs {
		for name := range strings.SplitSeq(output.commands, ", ") {
			shape := output.name
			if lister, isList := strings.CutPrefix(name, "[]"); isList {
				name, shape = lister, "a list of "+shape
			}
			lines, prints[name] = append(lines, "team "+name+" --json prints "+shape), true
		}
	}
	for _, c := range commands() {
		if c.name == "engine" || c.name == "demo-member" { // only the same binary starts these
			continue
		}
		var help strings.Builder
		if err := c.run(t.Context(), &app{stdout: &help}, []string{"--help"}); err != nil {
			t.Fatal(err)
		}
		flags := flagSurface("team "+c.name, help.String())
		if slices.Contains(flags, "team "+c.name+" --json") && !prints[c.name] {
			t.Errorf("outputs does not say what team %s --json prints", c.name)
		}
		lines = append(lines, flags...)
	}
	return lines
}

func wrapperSurface() (lines []string) {
	for _, b := range []backend.Backend{claude.New(), codex.New(), gemini.New(), grok.New(), acp.New("")} {
		var help strings.Builder
		askcli.Main(b.Name()+"-ask", b, []string{"--help"}, nil, &help, &help)
		lines = append(lines, flagSurface(b.Name()+"-ask", help.String())...)
	}
	return lines
}

// flagSurface gives a short form a line of its own, so that a flag can gain one.
func flagSurface(program, help string) []string {
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	lines := []string{program}
	for _, m := range regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S+)?`).FindAllStringSubmatch(flags, -1) {
		long, value := m[2], ""
		if strings.Contains(m[3], "[=") {
			value = " [VALUE]"
		} else if m[3] != "" {
			value = " VALUE"
		}
		if long == "--help" {
			continue
		}
		if lines = append(lines, program+" "+long+value); m[1] != "" {
			lines = append(lines, program+" "+m[1]+" is "+long)
		}
	}
	return lines
}

func jsonSurface() (lines []string) {
	for _, output := range outputs {
		lines = append(lines, keySurface(output.name, reflect.TypeOf(output.value))...)
	}
	return lines
}

// keySurface lists what is inside a value of type t.
func keySurface(path string, t reflect.Type) (lines []string) {
	fields := map[string]jsonField{}
	switch t.Kind() {
	case reflect.Pointer:
		return keySurface(path, t.Elem())
	case reflect.Slice:
		return keySurface(path+"[]", t.Elem())
	case reflect.Map:
		fields["*"] = jsonField{StructField: reflect.StructField{Type: t.Elem()}}
	case reflect.Struct:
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
		lines = slices.Concat(lines, []string{"json " + path + "." + key + ": " + kind}, keySurface(path+"."+key, f.Type))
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

// boardSurface reads the source, since a ServeMux cannot list its routes, and the page's own are in no Go value.
func boardSurface(t *testing.T) (lines []string) {
	board := os.DirFS(filepath.Join(testkit.Root(), "internal", "board"))
	for pattern, route := range map[string]string{"board.go": `mux\.Handle(?:Func)?\("([^"]+)"`, "page/*": "[\"`](#/\\w+)"} {
		files, _ := fs.Glob(board, pattern)
		for _, file := range files {
			text, err := fs.ReadFile(board, file)
			if err != nil {
				t.Fatal(err)
			}
			for _, found := range captures(route, string(text)) {
				lines = append(lines, "board "+found)
			}
		}
	}
	return lines
}

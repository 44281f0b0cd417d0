package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// calls PATTERN [CALL]... checks which of the members' calls match, in order. A CALL is KEY=MEMBER.
// With no CALL, the pattern must fit some call that the scenario could make, so that a mistyped one fails.
func calls(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: calls PATTERN [CALL]...")
	}
	pattern, err := regexp.Compile(args[0])
	ts.Check(err)
	work := ts.Getenv("WORK")
	var matching []string
	for line := range strings.Lines(readMatching(work, "calls")) {
		call := strings.Join(strings.Fields(line), "=")
		if pattern.MatchString(call) {
			matching = append(matching, call)
		}
	}
	want := args[1:]
	if !slices.Equal(matching, want) {
		ts.Fatalf("calls:\n%s\nwant:\n%s", strings.Join(matching, " "), strings.Join(want, " "))
	}
	if len(want) == 0 && !slices.ContainsFunc(possibleCalls(work), pattern.MatchString) {
		ts.Fatalf("%s fits no step, subtask and member of this scenario", pattern)
	}
}

// possibleCalls combines the steps with the subtasks, roles and members that the scenario's files name.
func possibleCalls(work string) []string {
	files := readMatching(work, "*.json", "script/*", "home/*.json", "home/runs/*/plan.json")
	jobs := []string{"plan", "audit", "reconcile", "verify", "review", "summarize"}
	for _, subtask := range captures(`"id":\s*"([^"]+)"`, files) {
		for _, step := range []string{"execute", "verify", "decide", "triage"} {
			jobs = append(jobs, step+"-"+subtask)
		}
	}
	for _, role := range captures(`"role":\s*"([^"]+)"`, files+readMatching(work, "home/runs/*/journal.jsonl")) {
		jobs = append(jobs, "stage-"+role)
	}
	var possible []string
	for _, member := range captures(`"name":\s*"([^"]+)"`, files) {
		for _, job := range jobs {
			for attempt := 1; attempt <= 9; attempt++ {
				possible = append(possible, fmt.Sprintf("%s-%d=%s", job, attempt, member))
			}
		}
	}
	return possible
}

// readMatching joins the files in dir that fit the globs. There may be none.
func readMatching(dir string, globs ...string) string {
	var text strings.Builder
	for _, glob := range globs {
		paths, _ := filepath.Glob(filepath.Join(dir, glob))
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			text.Write(data)
		}
	}
	return text.String()
}

package cli

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit/surface"
)

// meanings explain the keys that a script acts on. Each begins with its keys' path, and the keys share the text.
// The reference gives any other key by its name alone.
var meanings = []struct{ parent, keys, text string }{
	{"status", "run dir", "the run's id and its folder"},
	{"status", "kind", "`protocol` for a task, `review` or `pipeline`"},
	{"status", "status", "`running`, `waiting` for an answer, `done`, `failed`, `unverified` or `stopped`"},
	{"status", "reason hints", "why it ended so, and what to do next"},
	{"status", "cautions", "what to know even after a pass, such as a proved defect or old failures"},
	{"status", "retry_at", "when a usage limit resets, or null"},
	{"status", "applied", "your files hold the result now. In a list it is null for older runs"},
	{"status", "applied_part", "what your files hold, if that is only a part"},
	{"status", "branch", "where the result is kept; null without a result"},
	{"status", "commit commit_branch pull_request", "the commit of `--commit`, the branch of `--branch`, and the URL; or null"},
	{"status", "answer", "a question's answer, or a pipeline's last result"},
	{"status", "after queued", "the run that it follows, and whether it still waits for that"},
	{"status", "cost_usd cost_complete", "dollars, null if unknown, and whether every call is counted"},
	{"status", "cost_api_equivalent", "part of the cost is a subscription's, and was not billed"},
	{"status", "blocking fix_run", "of a review: how many findings block, and the run that `--fix` started"},
	{"status", "review", "of a pipeline: `passed`, `not_passed` or `not_reviewed`"},
	{"status.subtasks", "status", "`pending`, `working`, `verified`, `accepted` over its verifier, `failed`, `unverified` or `skipped`"},
	{"status.subtasks", "dir ref", "its worktree, and the git ref of its latest work"},
	{"status.subtasks.findings", "blocking", "it keeps the work from passing while it is open"},
	{"status.subtasks.findings", "state", "`open`, `fixed`, `disputed`, `withdrawn`, `overridden`, `intended`, or `late`: minor, and found after a rework"},
	{"status.subtasks.findings.repro", "status", "its last run: `reproduced`, `fixed`, `not_reproduced`, `broken` or `not_run`"},
	{"status.subtasks.findings.repro", "proved", "it has shown the fault, now or before a fix"},
	{"status.subtasks.findings.repro", "regression", "it is proved, and passes on the old code"},
	{"status.subtasks.flags", "ruling", "`needed`, `justified`, `unjustified`, or null where none is needed"},
	{"status.findings", "file line", "where a review's finding points; empty and 0 for nowhere"},
	{"status.findings", "agreed", "several reviewers point there"},
	{"status.gates", "status", "`green`, `red`, `red_before` the change too, or `unverified`: it could not run"},
	{"news", "events requests withdrawn", "besides a status: what is new, what waits for a reply, and what no longer does"},
	{"news.requests", "id brief reply_file", "what to give `team reply`, the file to read, and the file to answer in"},
	{"pr", "url", "null after `--dry-run`"},
}

func (r *reference) jsonKeys(t *testing.T) {
	r.line("\n## JSON\n")
	r.line("What `--json` prints. Programs can rely on it: a later release only adds keys and values.\n")
	var lines []string
	for _, output := range outputs {
		lines = append(lines, surface.Keys(output.name, reflect.TypeOf(output.value))...)
	}
	keys := keysByParent(lines)
	r.line("| in | keys | meaning |\n|---|---|---|")
	for _, m := range meanings {
		for key := range strings.FieldsSeq(m.keys) {
			if !slices.Contains(keys[m.parent], key) {
				t.Errorf("the reference explains %s.%s, which no command prints", m.parent, key)
			}
		}
		r.line("| %s | %s | %s |", m.parent, quoted(strings.Fields(m.keys)), m.text)
	}
	r.line("\nThe wrappers' keys are explained in [Models and wrappers](models.md). These are all the keys:\n")
	for _, output := range outputs {
		r.keysOf(output.name, output.commands, keys)
	}
}

func (r *reference) keysOf(output, commands string, keys map[string][]string) {
	own := slices.Clone(keys[output])
	if len(own) == 0 {
		return
	}
	var parts []string
	if output != "status" && slices.Contains(own, "cost_complete") && slices.Contains(own, "kind") {
		parts = []string{"the keys of a status"}
		own = slices.DeleteFunc(own, func(key string) bool { return slices.Contains(keys["status"], key) })
	}
	if len(own) > 0 {
		parts = append(parts, quoted(own))
	}
	r.line("- **%s** (%s): %s", output, strings.ReplaceAll(commands, "[]", "a list from "), strings.Join(parts, ", "))
	for _, key := range own {
		if inner := keys[output+"."+key]; output == "status" && len(inner) > 0 {
			r.line("  - `%s`: %s", key, quoted(inner))
		}
	}
}

func quoted(keys []string) string { return "`" + strings.Join(keys, "`, `") + "`" }

// keysByParent reads lines such as "json status.subtasks[].id: string".
func keysByParent(lines []string) map[string][]string {
	keys := map[string][]string{}
	for _, line := range slices.Sorted(slices.Values(lines)) {
		path, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(line, "json "), "[]", ""), ":")
		if i := strings.LastIndex(path, "."); i >= 0 && !slices.Contains(keys[path[:i]], path[i+1:]) {
			keys[path[:i]] = append(keys[path[:i]], path[i+1:])
		}
	}
	return keys
}

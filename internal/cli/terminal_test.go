package cli

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/sanitize"
)

func TestNoEscapeReachesTheTerminal(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	const (
		raw     = "EVIL\x1b]0;title\a\x1b[2J\u009b2J\u009d0;t\u009c\u202e\x7f\b"
		encoded = `EVIL\u001b]0;title\u0007\u001b[2J\u009b2J\u009d0;t\u009c\u202e\u007f\b`
	)
	w.write("evil", raw)
	w.write("plan.json", strings.ReplaceAll(
		`{"summary": "@", "subtasks": [{"id": "a", "title": "@", "goal": "@", "acceptance": ["@"], "test": "true # @"}]}`, "@", encoded))
	w.write("script/execute", `evil=$(cat "$WORK/evil"); echo "$evil $TEAM_ATTEMPT" | tee "a.txt" "$evil"`)
	w.write("script/verify-a-1", `printf -- '- blocking: %s\nVERDICT: fail\n' "$(cat "$WORK/evil")"`)
	w.write("script/verify-a-2", `printf 'F1: fixed %s\nVERDICT: pass\n' "$(cat "$WORK/evil")"`)
	w.run("sh", "-ec", "git config user.name User; git config user.email user@example.com")

	for _, command := range []string{
		"run --commit --plan ../plan.json", "status --json", "next --since 0", "next --since 0 --json", "runs", "runs --json",
		"diff", "diff --stat", "diff --json", "report", "report --json", "status",
	} {
		shown := strings.ReplaceAll(w.onTerminal(strings.Fields(command)...).exits(0), "\r\n", "\n")
		if shown != sanitize.Text(shown) || !strings.Contains(shown, "EVIL") && command != "status" {
			t.Errorf("team %s showed %q", command, shown)
		}
	}
	if diff := gjson.Get(w.run(w.team, "diff", "--json"), "diff").Str; !strings.Contains(diff, raw) {
		t.Errorf("JSON must escape the text and not change it: %q", diff)
	}
	if log := w.run("git", "log", "--all", "--format=%B"); log != sanitize.Text(log) {
		t.Errorf("the commit messages are %q", log)
	}
}

func TestACommitThatWantsTheTerminalFailsAtOnce(t *testing.T) {
	t.Parallel()
	for setting, value := range map[string]string{"core.hooksPath": "../asks", "gpg.program": "../asks/pre-commit"} {
		t.Run(setting, func(t *testing.T) {
			w := newWorkshop(t)
			w.write("asks/pre-commit", "#!/bin/sh\nread -r answer </dev/tty\n")
			w.run("sh", "-ec", `git config user.name User; git config user.email user@example.com; git config commit.gpgsign true; git config "$0" "$1"`, setting, value)
			if shown := w.onTerminal("run", "--commit", "task").exits(3); !strings.Contains(shown, "applied, but not committed: a hook or the signing refused") {
				t.Errorf("it showed:\n%s", shown)
			}
			w.stands("done", "plan-1 audit-1 execute-a-1 verify-a-1 review-1", "?? a.txt")
		})
	}
}

package cli

import (
	"strings"
	"testing"
)

// A host that only waited for its subagent would leave the other subtask's verdicts and requests unseen.
func TestHostIsSentBackWhileTheEngineWorks(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	subagent := `{"name": "sub", "provider": "anthropic", "model": "haiku", "invoke": {"method": "agent-tool"}},`
	w.write("home/team.json", strings.NewReplacer(`"members": [`, `"members": [`+subagent, `"default"`, `"trivial": "sub", "default"`).Replace(w.read("home/team.json")))
	w.write("plan.json", `{"subtasks": [
{"id": "a", "tier": "trivial", "goal": "Make a.txt.", "acceptance": ["It is there."], "test": "test -f a.txt"},
{"id": "b", "goal": "Make b.txt.", "acceptance": ["It is there."], "test": "test -f b.txt"},
{"id": "c", "goal": "Make c.txt.", "acceptance": ["It is there."], "test": "test -f c.txt", "depends_on": ["a"]}]}`)
	w.write("script/verify-b", "await go; echo 'VERDICT: pass'")
	const again = ": team next "

	out := w.run(w.team, "run", "--session", "task")
	for strings.Contains(out, again) && !strings.Contains(out, "for a subagent") {
		out = w.run(w.team, "next")
	}
	mentions(t, out, "for a subagent: execute a", again)

	// Once only the subagent can move the run on, a next would keep the host from hearing of it.
	w.write("go", "")
	for turns := 0; strings.Contains(out, again) && turns < 3; turns++ {
		out = w.run(w.team, "next")
	}
	if mentions(t, out, "b verified", "wait for it"); strings.Contains(out, again) {
		t.Errorf("the host is sent back to an idle engine:\n%s", out)
	}
}

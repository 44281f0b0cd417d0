package cli

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit/browser"
)

// board serves the workshop's board until the test ends, and returns its address.
func (w *workshop) board() string {
	w.t.Helper()
	cmd := w.command(w.team, "board")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // Wait tells if it had already gone
		if err := cmd.Wait(); err != nil {
			w.t.Errorf("team board: %v", err)
		}
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		w.t.Fatal(err)
	}
	return strings.TrimSpace(url)
}

func (w *workshop) has(name, want string) {
	w.t.Helper()
	if got := w.read(name); !strings.Contains(got, want) {
		w.t.Errorf("%s lacks %q:\n%s", name, want, got)
	}
}

const runStatus = "main > div > p > .badge"

func TestBoardTakesATaskFromStartToUndo(t *testing.T) {
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("script/execute", `hang; echo "$TEAM_ATTEMPT" >"$TEAM_SUBTASK.txt"; echo done`)
	tab.Open(w.board())

	tab.Type("task", "--help me")
	tab.Press("Preview staffing")
	tab.Sees("dl", "critic")
	tab.Sees("section", "one stream of work")
	tab.Photograph("task")
	tab.Eval(`document.getElementsByName("no_apply")[0].click()`)
	tab.Press("Start")
	tab.Sees("h1", "--help me")

	tab.Press("Send it back")
	tab.Type("wish", "use tabs")
	tab.Press("Send back")
	tab.Sees(".events", "request r2")
	w.has("briefs/plan-2", "use tabs")
	tab.Press("Edit the plan")
	tab.Type("plan", `{"subtasks": [{"id": "b", "goal": "g", "acceptance": ["c"], "depends_on": ["nowhere"]}]}`)
	tab.Press("Approve as edited")
	tab.Sees(".asking [role=alert]", "nowhere")
	tab.Photograph("approval")
	w.stands("waiting", "plan-1 audit-1 plan-2 audit-2", "")
	tab.Type("plan", planToMake("b"))
	tab.Press("Approve as edited")
	tab.Sees(".bar.busy", "b")

	// What is being typed, and the focus, outlast the news that arrives meanwhile.
	tab.Type("note", "--json NOTE-1")
	w.run(w.team, "tell", gjson.Get(w.run(w.team, "status", "--json"), "run").Str, "NOTE-0")
	tab.Sees(".events", "NOTE-0")
	tab.Await(`document.activeElement.value === "--json NOTE-1"`)
	tab.Press("Send note")
	tab.Sees(".events", "--json NOTE-1")
	w.run("sh", "-c", `until [ -e "$WORK/hung" ]; do sleep 0.02; done`)

	tab.Press("Stop")
	tab.Sees(runStatus, "stopped")
	tab.Await(`!document.querySelector("[role=status] .quiet")`)
	tab.Press("Resume")
	tab.Sees(runStatus, "done")
	w.has("briefs/verify-b-1", "--json NOTE-1")

	tab.Type("note", "--mine NOTE-2")
	tab.Press("Retry")
	tab.Sees(".node", "attempt 2")
	tab.Sees(runStatus, "done")
	w.has("briefs/verify-b-2", "--mine NOTE-2")

	w.run(w.team, "stop") // it returns once the engine that has just finished is gone
	made := filepath.Join(w.dir, "b.txt")
	tab.Press("Apply")
	tab.Sees("header", "Undo")
	if _, err := os.Stat(made); err != nil {
		t.Errorf("after Apply: %v", err)
	}
	tab.Await(`!document.querySelector("[role=status] .quiet")`)
	tab.Press("Undo")
	tab.Sees("header", "Apply")
	if _, err := os.Stat(made); err == nil {
		t.Error("Undo left b.txt")
	}
}

func TestBoardShowsAPipeline(t *testing.T) {
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("script/stage", `echo "RESULT of $TEAM_SUBTASK"`)
	w.write("script/summarize", `echo '- a lesson'`)
	tab.Open(w.board())

	tab.Type("task", "write a guide")
	tab.Await(`[...document.querySelectorAll("option")].some((o) => o.textContent === "writing")`)
	tab.Eval(`{
		const option = [...document.querySelectorAll("option")].find((o) => o.textContent === "writing");
		option.selected = true;
		option.parentElement.dispatchEvent(new Event("change"));
	}`)
	tab.Press("Start")
	tab.Sees(runStatus, "done")
	tab.Sees("section", "Stages of writing: not reviewed")
	tab.Sees("section", "RESULT of editor")
	tab.Photograph("pipeline")
	if page := w.run(w.team, "report", "--html"); !strings.Contains(page, "<li>referencer, by ") {
		t.Errorf("the report's page lacks the stages:\n%s", page)
	}
}

func TestBoardEditsTheRoster(t *testing.T) {
	tab, w := browser.Start(t), newWorkshop(t)
	before := w.read("home/team.json")
	tab.Open(w.board() + "#/roster")

	tab.Type("roster", strings.Replace(before, `"verifier": "critic"`, `"verifier": "nobody-here"`, 1))
	tab.Press("Check and save")
	tab.Sees("[role=alert]", "nobody-here")
	tab.Photograph("roster")
	w.has("home/team.json", before)

	w.write("home/team.json", "// theirs\n"+before)
	tab.Type("roster", "// mine\n"+before)
	tab.Press("Check and save")
	tab.Sees("[role=alert]", "has changed since")
	w.has("home/team.json", "// theirs")

	tab.Press("Discard and reopen")
	tab.Await(`document.querySelector("textarea").value.startsWith("// theirs")`)
	tab.Type("roster", "// mine\n"+before)
	tab.Press("Check and save")
	tab.Sees(".outcome", "the roster is valid")
	w.has("home/team.json", "// mine\n"+before)
}

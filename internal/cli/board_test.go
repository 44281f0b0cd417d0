package cli

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
)

// board serves the workshop's board until the test ends, and returns its address.
func (w *workshop) board(flags ...string) string {
	w.t.Helper()
	url, _ := w.serve(w.command(w.team, append([]string{"board"}, flags...)...))
	return url
}

// serve starts a board, and returns its address and the way to close it early.
func (w *workshop) serve(cmd *exec.Cmd) (url string, stop func()) {
	w.t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		w.t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt) // Wait tells if it had already gone
		if err := cmd.Wait(); err != nil {
			w.t.Errorf("team board: %v", err)
		}
	})
	w.t.Cleanup(stop)
	url, err = bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		w.t.Fatal(err)
	}
	return strings.TrimSpace(url), stop
}

func (w *workshop) has(name, want string) {
	w.t.Helper()
	if got := w.read(name); !strings.Contains(got, want) {
		w.t.Errorf("%s lacks %q:\n%s", name, want, got)
	}
}

const runStatus = ".standing .badge"

// offered matches the buttons that can be pressed now.
const offered = "button:enabled"

func (w *workshop) latestRun() string { return gjson.Get(w.run(w.team, "status", "--json"), "run").Str }

// falls runs a team command that is not to succeed.
func (w *workshop) falls(args ...string) {
	w.t.Helper()
	if out, err := w.command(w.team, args...).CombinedOutput(); err == nil {
		w.t.Fatalf("team %v succeeded:\n%s", args, out)
	}
}

// idle waits until no button is at work.
func idle(tab *browser.Tab) { tab.Await(`!document.querySelector("[role=status] > .quiet")`) }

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

	tab.Type("wish", "use tabs")
	tab.Press("Send back")
	tab.Sees(".events", "request r2")
	w.has("briefs/plan-2", "use tabs")
	tab.Press("Edit the plan")
	tab.Press("JSON")
	tab.Type("plan", `{"subtasks": [{"id": "b", "goal": "g", "acceptance": ["c"], "depends_on": ["nowhere"]}]}`)
	tab.Type("wish", "REFUSED-NOTE")
	tab.Press("Approve as edited")
	tab.Sees(".asking [role=alert]", "nowhere")
	tab.Await(`!document.querySelector(".events").innerText.includes("REFUSED-NOTE")`)
	tab.Type("wish", " ")
	tab.Type("plan", `{"summary": {"tag": "x y"}, "subtasks": [{"id": "b"}]}`)
	tab.Sees(".asking", "cannot list the commands")
	tab.Photograph("approval")
	w.stands("waiting", "plan-1 audit-1 plan-2 audit-2", "")
	tab.Type("plan", planToMake("b"))
	tab.Press("Approve as edited")
	tab.Sees(".bar.busy", "b")

	// What is being typed, and the focus, outlast the news that arrives meanwhile.
	tab.Type("note", "--json NOTE-1")
	w.run(w.team, "tell", w.latestRun(), "NOTE-0")
	tab.Sees(".events", "NOTE-0")
	tab.Await(`document.activeElement.value === "--json NOTE-1"`)
	tab.Press("Send note")
	tab.Sees(".events", "--json NOTE-1")
	w.run("sh", "-c", `until [ -e "$WORK/hung" ]; do sleep 0.02; done`)

	tab.Press("Stop")
	tab.Sees(runStatus, "stopped")
	idle(tab)
	tab.Press("Resume")
	tab.Sees(runStatus, "done")
	w.has("briefs/verify-b-1", "--json NOTE-1")

	tab.Type("note", "--mine NOTE-2")
	w.run(w.team, "stop") // it returns once the engine that has just finished is gone
	tab.Press("Retry b")
	tab.Sees(".confirm", "reopens work that has passed")
	tab.Sees(".node", "verified")
	tab.Press("Reopen b")
	tab.Sees(".node", "attempt 2")
	tab.Sees(runStatus, "done")
	w.has("briefs/verify-b-2", "--mine NOTE-2")

	w.run(w.team, "stop")
	made := filepath.Join(w.dir, "b.txt")
	tab.Press("Apply")
	tab.Sees(offered, "Undo")
	if _, err := os.Stat(made); err != nil {
		t.Errorf("after Apply: %v", err)
	}
	w.run("git", "clean", "-fq")
	tab.Sees(".standing", "not applied")
	idle(tab)
	tab.Press("Apply")
	tab.Sees(offered, "Undo")
	idle(tab)
	tab.Press("Undo")
	tab.Sees(offered, "Apply")
	if _, err := os.Stat(made); err == nil {
		t.Error("Undo left b.txt")
	}
}

func TestBoardShowsAPipeline(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("script/stage", `echo "RESULT of $TEAM_SUBTASK"`)
	w.write("script/summarize", `echo '- a lesson'`)
	tab.Open(w.board())

	tab.Type("task", "write a guide")
	tab.Press("Preview staffing")
	tab.Sees("dl", "plan_auditor")
	tab.Choose("manner", "quick")
	tab.Await(`!document.querySelector("dl").innerText.includes("plan_auditor")`)
	tab.Sees("dl", "verifier of mid")
	tab.Choose("pipeline", "writing")
	tab.Sees("dl", "referencer")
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
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	before := w.read("home/team.json")
	tab.Open(w.board() + "#/roster")

	tab.Type("roster", strings.Replace(before, `"verifier": "critic"`, `"verifier": "nobody-here"`, 1))
	tab.Press("Check and save")
	tab.Sees("[role=alert]", "nobody-here")
	tab.Photograph("roster")
	tab.Type("roster", strings.ReplaceAll(before, `{"name": `, `{"enabled": false, "name": `))
	tab.Press("Check and save")
	tab.Sees("[role=alert]", "disabled")
	tab.Type("roster", "{}") // the bundled members, of which none is installed
	tab.Press("Check and save")
	tab.Sees("[role=alert]", "with this text it could not")
	w.has("home/team.json", before)

	w.write("home/team.json", "// theirs\n"+before)
	tab.Type("roster", "// mine\n"+before)
	tab.Press("New task")
	tab.Reload()
	tab.Press("Roster")
	tab.Holds("roster", "// mine")
	tab.Press("Check and save")
	tab.Sees("[role=alert]", "has changed since")
	w.has("home/team.json", "// theirs")

	tab.Press("Discard and reopen")
	tab.Press("Drop it")
	tab.Holds("roster", "// theirs")
	before = strings.Replace(before, `"assignment"`, `"rules": {"max_at_once": 2}, "assignment"`, 1)
	tab.Type("roster", "// mine\n"+before)
	tab.Press("Check and save")
	tab.Sees(".outcome", "the roster is valid")
	tab.Sees(".outcome.warn", "max_at_once")
	w.has("home/team.json", "// mine\n"+before)
	if kept := w.run("sh", "-c", `cat "$WORK"/home/earlier/*`); !strings.HasPrefix(kept, "// theirs") {
		t.Errorf("the earlier text is %q", kept)
	}
	tab.Press("Bring the earlier text back")
	tab.Holds("roster", "// theirs")
}

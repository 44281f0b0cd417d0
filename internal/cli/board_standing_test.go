package cli

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
	model "agent-team/internal/testkit/modelserver"
)

const threeSubtasks = `{"integration_test": "test -f a.txt # WHOLE", "subtasks": [
{"id": "a", "goal": "g", "acceptance": ["c"], "test": "test -f a.txt"},
{"id": "b", "goal": "g", "acceptance": ["c"], "test": "grep -q good b.txt"},
{"id": "c", "goal": "g", "acceptance": ["c"], "test": "test -f c.txt", "depends_on": ["b"]}]}`

func (w *workshop) editRoster(old, replacement string) {
	w.write("home/team.json", strings.Replace(w.read("home/team.json"), old, replacement, 1))
}

func TestBoardOpensOnWhatFailed(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("plan.json", threeSubtasks)
	w.write("script/execute-b", `echo bad >b.txt; ! grep -q 'b.txt:1: MAKE-IT-GOOD' "$BRIEF" || echo good >b.txt; echo done`)
	w.write("script/decide", `await watched; echo 'VERDICT: abandon'`)
	w.run(w.team, "run", "--detach", "task")
	tab.Open(w.board())
	tab.Sees(".node[aria-pressed=true]", "verified")
	w.write("watched", "")
	tab.Sees(runStatus, "failed")
	tab.Reload()
	tab.Sees(".node[aria-pressed=true]", "failed")
	tab.Press("Ask for another change")
	tab.Sees(".next", "This run has no result")
	tab.Sees(".hints "+offered, "Apply what passed")
	tab.Sees(".hints "+offered, "Plan again")
	tab.Photograph("failed")
	tab.Press("Gates")
	tab.Sees(".job summary", "red grep -q good b.txt")

	w.editRoster(`{"name": "mid"`, `{"name": "newcomer", "provider": "new", "invoke": {"consult": "true <prompt>"}}, {"name": "mid"`)
	tab.Await(`document.querySelector("[name=member]").textContent.includes("newcomer")`)

	tab.Press("Diff")
	tab.Point(`.job [data-new="1"]`, "").Click(1)
	tab.Type("comment", "MAKE-IT-GOOD")
	tab.Sees(".steer", "A retry takes your 1 comment")
	tab.Point(".steer button", "Retry b").Click(1)
	tab.Sees(runStatus, "done")
	if calls := w.read("calls"); strings.Contains(calls, "execute-a-2") {
		t.Errorf("verified work was reopened:\n%s", calls)
	}
}

func TestBoardRaisesTheLimitThatStoppedTheRun(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.falls("run", "--max-calls", "2", "task")
	w.write("home/team.json", "broken")
	url, closeBoard := w.serve(w.command(w.team, "board"))
	tab.Open(url)
	tab.Type("max_calls", "many")
	tab.Press("Resume with it")
	tab.Sees("[role=alert]", "the calls must be a whole number")
	tab.Type("max_calls", "9")
	tab.Press("Resume with it")
	tab.Sees(".outcome.warn", "going on with the roster that the run recorded")
	tab.Sees(runStatus, "done")

	tab.Sees(offered, "Undo")
	closeBoard()
	tab.Press("Undo")
	tab.Sees("main [role=alert]", "The board is closed")
	tab.Sees("nav [role=alert]", "The board is closed")
}

func TestBoardOffersToReconcileAConflict(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("script/reconcile", `echo both >a.txt; echo merged`)
	w.run(w.team, "run", "--no-apply", "task")
	w.write("project/a.txt", "mine\n")
	tab.Open(w.board())
	tab.Press("Apply")
	tab.Sees("[role=alert]", "your own edits conflict")
	tab.Await(`!document.querySelector("[role=status]").innerText.includes("--")`)
	tab.Press("Reconcile")
	tab.Sees(offered, "Undo")
	w.has("project/a.txt", "both")
}

func TestBoardShowsAReview(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("project/README", "A project.\nCHANGED\n")
	w.write("script/review", `echo "- blocking: README:2 says $NAME"; echo 'VERDICT: fail'`)
	w.write("script/lead.review", "exit 1")
	w.falls("review", "--reviewers", "3")
	tab.Open(w.board())
	tab.Sees(".review li", "README:2 agreed by")
	tab.Sees(".review", "only 2 of 3 reviewers gave a verdict")
	tab.Sees(".job", "review by")
	tab.Photograph("review")
	tab.Press("README:2 says critic")
	tab.Sees(".added ~ .finding:focus", "README:2 says critic") // the other reviewer may have answered first
}

func TestBoardSaysHowFarAPipelineWasChecked(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.editRoster(`"assignment"`, `"roles": {"late": {"prompt": "Tidy up.", "mode": "worker"}},
"pipelines": {"p": {"stages": ["programmer", "code-reviewer", "late"], "loop": {"from": "programmer", "until": "code-reviewer"}}}, "assignment"`)
	w.write("script/stage-code-reviewer-1", `echo '- blocking: no'; echo 'VERDICT: fail'`)
	w.write("script/stage-late", `echo late >late.txt; echo done`)
	w.run(w.team, "run", "--pipeline", "p", "task")
	tab.Open(w.board())
	tab.Sees("section", "the review passed; files were changed after it")
	tab.Sees("section li", "2 rounds")
	tab.Sees(".standing", "not tested")
}

func TestBoardShowsAGateAsItRuns(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("gate.sh", `for word in ONE TWO; do echo $word; until [ -e "$WORK/after-$word" ]; do sleep 0.02; done; done`)
	w.write("plan.json", strings.Replace(planToMake("a"), "test -f a.txt", "sh $WORK/gate.sh", 1))
	w.run(w.team, "run", "--detach", "task")
	tab.Open(w.board())
	tab.Point(`.bar.busy[title*="gate.sh"]`, "").Click(1)
	tab.Sees(".job pre", "ONE")
	w.write("after-ONE", "")
	tab.Sees(".job pre", "ONE\nTWO")
	w.write("after-TWO", "")
	tab.Sees(".job summary", "green sh $WORK/gate.sh")
	tab.Sees(runStatus, "done")
}

func TestBoardEditsThePlanAsAPlan(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("plan.json", threeSubtasks)
	w.write("script/audit", `echo '- blocking: CONTESTED-POINT'; echo 'VERDICT: revise'`)
	w.editRoster(`"assignment"`, `"project": {"setup": "true # SETUP", "gates": {"subtask": ["true # GATE"]}}, "assignment"`)
	tab.Open(w.board())
	tab.Type("task", "TASK")
	tab.Press("Roster")
	tab.Reload()
	tab.Press("New task")
	tab.Holds("task", "TASK")
	tab.Press("Start")
	for _, text := range []string{"CONTESTED-POINT", "# SETUP", "# GATE", "# WHOLE", "grep -q good b.txt"} {
		tab.Sees(".terms", text)
	}

	tab.Press("Edit the plan")
	tab.Type("criterion-a", "DISCARDED-EDIT")
	tab.Press("Discard my edits")
	tab.Sees(".confirm", "drops all your edits")
	tab.Press("Keep it")
	tab.Await(`!document.querySelector(".confirm")`)
	tab.Holds("criterion-a", "DISCARDED-EDIT")
	tab.Press("Discard my edits")
	tab.Press("Drop them")
	tab.Await(`document.querySelector("[name=criterion-a]")?.value === "c"`)
	tab.Type("criterion-a", "FIRST-EDIT")
	tab.Press("Send back with the edit")
	tab.Sees(".events", "request r2")
	w.has("briefs/plan-4", "FIRST-EDIT")

	tab.Press("Edit the plan")
	tab.Press("Drop b")
	tab.Choose("tier-a", "hard")
	tab.Type("criterion-c", "NEW-CRITERION")
	tab.Type("test-c", "test -f a.txt # NEW-TEST")
	tab.Point("[name=after-c]", "").Click(1)
	tab.Type("wish", "NOTE-AT-APPROVAL")
	tab.Reload()
	tab.Sees(".terms", "# NEW-TEST")
	tab.Holds("criterion-c", "NEW-CRITERION")
	tab.Press("JSON")
	tab.Sees(".editor pre", "1\n2\n3")
	tab.Resize(1200, 1700)
	tab.Photograph("plan")
	tab.Press("Approve as edited")
	tab.Sees(runStatus, "done")
	for _, text := range []string{"NEW-CRITERION", "# NEW-TEST", "NOTE-AT-APPROVAL", "Already in this directory: a"} {
		w.has("briefs/execute-c-1", text)
	}
	if status := w.run(w.team, "status", "--json"); !strings.Contains(status, `"hard"`) || w.read("briefs/execute-b-1") != "" {
		t.Errorf("the tier or the drop was not honoured:\n%s", status)
	}
}

func TestBoardFindsARun(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	for _, run := range []struct{ folder, task, limit string }{{"one", "add paging", "9"}, {"two", "fix login\n\nNEEDLE", "1"}} {
		dir := filepath.Join(w.work, run.folder, "app")
		w.run("git", "clone", "-q", ".", dir)
		cmd := w.command(w.team, "run", "--max-calls", run.limit, run.task)
		cmd.Dir = dir
		_ = cmd.Run() // the second stops, as the page must show
	}
	tab.Open(w.board("--all"))
	lists := func(titles string) {
		tab.Await(`[...document.querySelectorAll(".run .title")].map((e) => e.textContent).join() === %s`, titles)
	}
	lists("fix login,add paging")
	tab.Sees(".run", "one/app")
	tab.Sees(".run", "two/app")
	tab.Sees("nav h2", "20")
	tab.Choose("status", "done")
	lists("add paging")
	tab.Choose("status", "")
	tab.Type("search", "needle")
	lists("fix login")
}

func TestBoardDrivesARealAgent(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w, claude := browser.Start(t), newWorkshop(t), testkit.Agent(t, "claude")
	asked := make(chan struct{})
	var wasAsked atomic.Bool
	server := model.Start(t, func(req model.Request) model.Response {
		if !wasAsked.Swap(true) { // the first request is never answered
			close(asked)
			<-req.Gone
		}
		return model.Steps(model.Call("Bash", model.Input{"command": "echo made >a.txt"}), model.Say("Made it."))(req)
	})
	w.env = append(append(w.env, server.ClaudeEnv()...), "CLAUDE_ASK_BIN="+claude)
	w.editRoster(`{"name": "mid"`, `{"name": "real", "model": "haiku", "invoke": {"method": "claude-ask"}}, {"name": "mid"`)
	w.editRoster(`"default": "mid"`, `"default": "real"`)
	tab.Open(w.board())
	tab.Type("task", "make a.txt")
	tab.Choose("manner", "quick")
	tab.Press("Start")
	<-asked
	tab.Press("Stop")
	tab.Sees(runStatus, "stopped")
	tab.Sees(".steer", "Note for the executor (real) and the verifier of task")
	tab.Type("note", "THE-NOTE")
	tab.Press("Send note")
	tab.Sees(".events", "THE-NOTE")
	idle(tab)
	tab.Press("Resume")
	tab.Sees(runStatus, "done")
	w.has("project/a.txt", "made")
	mentions(t, server.Last().Body, "THE-NOTE")
}

func TestBoardPinsSquadsAndShowsTheirContract(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("plan.json", `{"contract": [{"name": "x", "spec": "THE-SPEC", "provider": "docs"}],
"subtasks": [{"id": "both", "goal": "g", "acceptance": ["c"], "files": ["docs/a.md", "infra/a.tf"]}]}`)
	tab.Open(w.board())
	tab.Type("task", "task")
	tab.Press("Pin squads")
	tab.Point(".check", "docs").Click(1)
	tab.Point(".check", "infra").Click(1)
	tab.Press("Start")
	for _, text := range []string{"infra owns", "is cut into both-docs, both-infra", "THE-SPEC", "the acceptance of docs"} {
		tab.Sees(".terms", text)
	}
}

package cli

import (
	"testing"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
)

// TestBoardHasAWayOnFromEveryFailure follows each hint to its end, in one project and one browser.
func TestBoardHasAWayOnFromEveryFailure(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.editRoster(`"assignment"`, `"rules": {"max_rework_cycles": 0},
"pipelines": {"p": {"stages": ["programmer"]}}, "assignment"`)
	url := w.board()
	openLatest := func() { tab.Open(url + "#/run/" + w.latestRun()) }
	showsOutput := func() {
		t.Helper()
		tab.Sees(".hints pre", "GATE-SAYS-NO")
		tab.Await(`!document.querySelector(".hints").innerText.includes("/gates/")`)
	}
	w.write("gate.sh", `[ ! -e "$1" ] || { seq 40; echo GATE-SAYS-NO; exit 1; }`)

	// An invalid plan is planned again. The new plan's gate is red, and the lead says why it gives up.
	w.write("plan.json", "no plan")
	w.write("script/decide", `echo 'REASON: THE-LEADS-REASON'; echo 'VERDICT: abandon'`)
	w.falls("run", "task")
	openLatest()
	tab.Sees(".standing", "no valid plan")
	w.write("plan.json", `{"subtasks": [{"id": "a", "goal": "g", "acceptance": ["c"],
"test": "sh $WORK/gate.sh a.txt"}]}`)
	tab.Type("replan", "MY-ADVICE")
	tab.Press("Plan again")
	tab.Sees(".standing", `saying "THE-LEADS-REASON"`)
	w.has("briefs/plan-4", "MY-ADVICE")
	showsOutput()
	tab.Photograph("abandoned")

	// A pipeline's red gate leads to a retry, which has the work so far and the comments on it.
	w.write("script/stage", `if [ -e red.txt ]; then mv red.txt mended.txt; else echo PAID >red.txt; fi; echo done`)
	w.falls("run", "--pipeline", "p", "--no-apply", "--test", "sh $WORK/gate.sh red.txt", "THE-TASK")
	openLatest()
	tab.Sees(".standing", "p pipeline")
	showsOutput()
	tab.Photograph("red-pipeline")
	tab.Press("Result")
	tab.Point(`[data-path="red.txt"] [data-new="1"]`, "").Click(1)
	tab.Type("comment", "MY-COMMENT")
	tab.Press("Retry programmer")
	tab.Sees(runStatus, "done")
	tab.Sees(".standing", "not applied")
	tab.Sees(".contents li", "mended.txt")
	w.has("briefs/stage-programmer-2", "MY-COMMENT")
	w.run(w.team, "stop")

	// A conflict on Apply is shown once, and the error goes when the result is applied after all.
	w.write("plan.json", planToMake("a"))
	w.run(w.team, "run", "--no-apply", "conflicting task")
	w.write("project/a.txt", "mine\n")
	openLatest()
	tab.Sees("h1", "conflicting task")
	tab.Press("Apply")
	tab.Sees("[role=alert]", "your own edits conflict")
	const once = `document.querySelector("main")?.innerText.split("your own edits conflict").length === 2 &&
		[...document.querySelectorAll(".hints button")].map((e) => e.textContent).join() === "Reconcile,Apply"`
	tab.Await(once)
	tab.Reload()
	tab.Await(once)
	tab.Press("Apply")
	tab.Sees("[role=alert]", "your own edits conflict")
	tab.Await(once)
	tab.Photograph("conflict")
	w.run("git", "clean", "-fq")
	w.run(w.team, "apply")
	tab.Await(noError + ` && !document.querySelector(".hints")`)

	// A blocked review is given to the team to fix, and its reviewer is not asked again.
	w.write("script/review", `echo '- blocking: a.txt:1 is wrong'; echo 'VERDICT: fail'`)
	w.falls("review", "--reviewers", "1", "--assign", "verifier=lead")
	w.write("script/review", "exit 1")
	openLatest()
	tab.Sees(".standing", "1 blocking finding")
	tab.Photograph("blocked")
	tab.Press("Fix the findings")
	tab.Sees(".standing", "Its findings are fixed in run")
	tab.Press("Open that run")
	tab.Sees("h1", "Fix what the review found")
}

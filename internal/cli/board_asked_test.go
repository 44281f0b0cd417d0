package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
	"agent-team/internal/testkit/githubserver"
)

const noError = `!document.querySelector("main [role=alert]")`

const misspeltProvider = `{"contract": [{"name": "x", "spec": "s", "provider": "backk", "consumers": ["front"]}],
"squads": [{"id": "back", "charter": "c", "owns": ["a*"]}, {"id": "front", "charter": "c", "owns": ["b*"]}],
"subtasks": [{"id": "a", "goal": "g", "acceptance": ["c"], "files": ["a.txt"]},
{"id": "b", "goal": "g", "acceptance": ["c"], "files": ["b.txt"]}]}`

// draftsAreSaved waits until the tab holds no draft that the board lacks.
func draftsAreSaved(tab *browser.Tab) { tab.Await("sessionStorage.length === 0") }

// keyDown presses a key on whatever has the focus.
func keyDown(tab *browser.Tab, key string) {
	tab.Eval(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: %s, bubbles: true}))`, key)
}

// TestBoardDoesOnlyWhatWasAsked takes one run from its approval through a follow-up to a commit.
func TestBoardDoesOnlyWhatWasAsked(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.run("sh", "-ec", "git config user.name User; git config user.email user@example.com")
	w.write("script/execute-a", `await go-on; seq 3 >a.txt; echo done`)
	w.run(w.team, "run", "--detach", "--approve", "--no-apply", "task")
	first := w.latestRun()
	url, closeBoard := w.serve(w.command(w.team, "board"))

	tab.Open(url + "#/roster")
	tab.Type("roster", "MY-EDIT")
	tab.Press("Discard and reopen")
	tab.Sees(".confirm", "drops your edit")
	tab.Press("Keep it")
	tab.Holds("roster", "MY-EDIT")

	tab.Press("task")
	tab.Press("Edit the plan")
	tab.Press("JSON")
	tab.Type("plan", misspeltProvider)
	tab.Type("wish", "REFUSED-NOTE")
	tab.Press("Approve as edited")
	tab.Sees(".asking [role=alert]", "request r1 stays open")
	tab.Sees(".asking [role=alert]", "backk")
	tab.Press("Cancel the run")
	tab.Sees(".confirm", "drops your edit")
	tab.Point(".confirm", "")
	tab.Photograph("refused")
	tab.Press("Keep it")

	// Another board has another port, so the browser can bring nothing along.
	draftsAreSaved(tab)
	closeBoard()
	url = w.board()
	tab.Open(url + "#/roster")
	tab.Await(`location.href.startsWith(%s)`, url)
	tab.Holds("roster", "MY-EDIT")
	tab.Press("Discard and reopen")
	tab.Press("Drop it")
	tab.Holds("roster", `"members"`)
	tab.Press("task")
	tab.Holds("wish", "REFUSED-NOTE")
	tab.Press("JSON")
	tab.Holds("plan", "backk")
	tab.Press("Approve as edited")
	tab.Sees(".asking [role=alert]", "backk")
	tab.Type("plan", planToMake("a"))
	tab.Await(noError)
	tab.Press("Cancel the run")
	tab.Press("Drop it")
	tab.Sees(runStatus, "stopped")
	w.run(w.team, "stop") // it returns once the engine is gone
	tab.Press("Resume")
	tab.Sees(".events", "request r2")
	tab.Type("wish", "TAKEN-NOTE")
	tab.Press("Approve")
	tab.Sees(".bar.busy", "a")

	tab.Press("Ask for another change")
	tab.Await(`document.querySelector(".next [name=no_apply]")?.checked`)
	tab.Type("follow", "and more")
	tab.Photograph("follow-up")
	tab.Press("Start the follow-up")
	tab.Sees(".standing", "It waits for run "+first)
	w.write("go-on", "")
	tab.Sees(runStatus, "done")
	w.has("briefs/execute-a-1", "TAKEN-NOTE")
	if strings.Contains(w.read("home/runs/"+first+"/journal.jsonl"), "REFUSED-NOTE") {
		t.Error("the run has the note of an approval that it refused")
	}
	w.run(w.team, "stop")
	w.stands("done", "plan-1 audit-1 execute-a-1 verify-a-1 review-1 execute-task-1 verify-task-1", "")

	// The run's row and page say what it is, and a search finds that.
	started := gjson.Get(w.run(w.team, "status", "--json"), "started_at").Str
	year := tab.Eval(`String(new Date(%s).getFullYear())`, started).Str
	for _, text := range []string{"quick follow-up", "project", year} {
		tab.Sees(".run[aria-current]", text)
		tab.Sees(".standing", text)
	}
	tab.Type("search", "Follow-up project "+year)
	tab.Await(`[...document.querySelectorAll(".run .title")].map((e) => e.textContent).join() === "and more"`)

	// A second commit on a branch takes the place of the first.
	tab.Press("Commit to a branch")
	tab.Press("Commit to the branch")
	tab.Sees("[role=alert]", "give the branch a name")
	tab.Type("branch", "feature")
	tab.Await(noError)
	for _, message := range []string{"wip", "A better message"} {
		tab.Type("message", message)
		tab.Press("Commit to the branch")
		tab.Await(`document.querySelector("[name=message]").value === ""`)
		idle(tab)
		if got := w.run("git", "log", "--format=%s", "feature"); got != message+"\nstart\n" {
			t.Errorf("after a commit with %q the branch has:\n%s", message, got)
		}
	}
}

func TestBoardKeepsCommentsAndCreditsOnlyThePushedBranch(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.run("sh", "-ec", "git config user.name User; git config user.email user@example.com")
	w.write("script/execute", `seq 3 >a.txt; echo done`)
	w.run(w.team, "run", "--no-apply", strings.Repeat("A long task. ", 50)+"\nNEEDLE")
	url, closeBoard := w.serve(w.command(w.team, "board"))
	tab.Open(url)
	tab.Type("search", "absent")
	tab.Sees("nav", "No run matches")
	tab.Type("search", "needle")
	tab.Sees(".run", "A long task")

	number := tab.Point(`[data-new="1"]`, "")
	number.Click(1)
	number.Click(2)
	tab.Await(`document.activeElement.name === "comment" && document.querySelectorAll(".comment").length === 1`)
	tab.Type("comment", "Count from zero")
	tab.Eval(`document.querySelector(".file > summary").focus()`)
	for _, key := range []string{"ArrowDown", "PageDown", "ArrowUp"} {
		keyDown(tab, key)
	}
	tab.Photograph("keyboard")
	keyDown(tab, "Enter")
	tab.Await(`document.activeElement.closest(".comment")?.textContent.includes("a.txt:2")`)

	// What is typed just before the tab closes is kept, though the board has not answered for it.
	draftsAreSaved(tab)
	tab.Eval(`window.fetch = () => new Promise(() => {})`)
	tab.Type("comment", "Count from zero, please")
	tab.Holds("comment", "Count from zero, please")
	// A page of another site gets another process, and on a busy machine Chromium ends the old one before it has sent.
	tab.Open(url + "page/icon.svg")
	w.run("sh", "-c", `for n in $(seq 3000); do
grep -qr please "$WORK"/home/runs/*/drafts && exit; sleep 0.02; done; exit 1`)
	closeBoard()
	path := "PATH=" + filepath.Dir(testkit.Tool(t, "gh")) + ":/usr/bin:/bin"
	dir := filepath.Join(w.work, "github")
	w.env = append(append(w.env, githubserver.Start(t, dir).Env...), path)
	w.run("sh", "-ec", `git clone -q --bare . "$1/acme/app.git"; git remote add origin "$0.git"; git fetch -q`,
		githubserver.URL, dir)
	url = w.board()
	tab.Open(url)
	tab.Await(`location.href.startsWith(%s)`, url)
	tab.Point(".comment", "")
	tab.Holds("comment", "Count from zero, please")

	tab.Press("Commit to a branch")
	tab.Type("branch", "one")
	tab.Press("Push and open a pull request")
	tab.Sees(".standing a", "/acme/app/pull/1")
	idle(tab)
	tab.Type("message", "Too late")
	tab.Press("Commit to the branch")
	tab.Sees("[role=alert]", "keeps its message")
	tab.Type("branch", "two")
	tab.Press("Commit to the branch")
	tab.Sees(".standing", "Committed on branch two")
	tab.Await(`!document.querySelector(".standing").innerText.includes("pull")`)
	idle(tab)

	tab.Press("Ask for another change, with your 1 comment")
	tab.Press("Start the follow-up")
	tab.Sees("h1", "Count from zero, please (a.txt:1)")
}

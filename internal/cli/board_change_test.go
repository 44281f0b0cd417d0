package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
	"agent-team/internal/testkit/githubserver"
)

// runWithALargeChange moves a file, writes a lock file and a long one, and has a finding with a repro on a.txt:2.
func runWithALargeChange(t *testing.T) *workshop {
	w := newWorkshop(t)
	w.run("sh", "-ec", "git config user.name User; git config user.email user@example.com; seq 50 >old.txt; git add -A; git commit -qm more")
	w.write("script/execute", `mv old.txt new.txt; seq 30 >package-lock.json; seq 900 >long.txt; seq 300 >more.txt
printf 'first\n\tsecond\n' >a.txt; printf 'Wrote it in %s/a.txt:\n    indented\n' "$PWD"`)
	w.write("script/execute-task", `echo again >>a.txt; cat .team/run/attachments/* >"$WORK/attached"; echo done`)
	w.write("script/verify-a", "printf -- '- minor: a.txt:2 is odd\\n```repro\\necho DEFECT: odd; exit 1\\n```\\nVERDICT: pass\\n'")
	w.run(w.team, "run", "Make a file\n\nSECOND-PARAGRAPH of the task")
	return w
}

const secondLine = `.file[data-path="a.txt"] [data-new="2"]`

// readsTheChange is the same for the board and for the report.
func readsTheChange(tab *browser.Tab) {
	tab.Sees(".contents", "5 files\n+1232 −0")
	tab.Sees(".contents li", "renamed from old.txt")
	tab.Await(`[...document.querySelectorAll(".file:not([open])")].map((file) => file.dataset.path).join() === "long.txt,package-lock.json"`)
	tab.Point(secondLine, "")
	tab.Sees(`.line:has([data-new="2"]) + .finding`, "a.txt:2 is odd")
	tab.Await(`document.querySelector(".finding pre").textContent.includes("echo DEFECT: odd")`)
}

func TestBoardReadsAChangeAndAsksForAnother(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), runWithALargeChange(t)
	first := w.latestRun()
	tab.Open(w.board())
	readsTheChange(tab)
	tab.Press("long.txt")
	tab.Reload()
	tab.Await(`Math.abs(document.querySelector('.file[data-path="long.txt"][open]')?.getBoundingClientRect().top) < 2`)

	tab.Point(secondLine, "").Click(1)
	tab.Type("comment", "COMMENT <b>on</b> it")
	tab.Reload()
	tab.Point(".comment", "")
	tab.Holds("comment", "COMMENT")
	tab.Photograph("change")
	tab.Press("Ask for another change, with your 1 comment")
	tab.Attach(w.write("shot.log", "ATTACHED"))
	tab.Sees(".next", "shot.log")
	tab.Press("Start the follow-up")
	tab.Sees(".standing", "It follows run "+first)
	tab.Sees(runStatus, "done")
	w.has("briefs/execute-task-1", "- a.txt:2: COMMENT <b>on</b> it\n  ```text\n  \tsecond")
	w.has("attached", "ATTACHED")

	w.run(w.team, "stop")
	tab.Press("Commit to a branch")
	tab.Press("Commit to the branch")
	tab.Sees("[role=alert]", "give the branch a name")
	tab.Type("branch", "feature")
	tab.Press("Commit to the branch")
	tab.Sees(".standing", "Committed on branch feature")
	if got := w.run("git", "show", "feature:a.txt"); !strings.HasSuffix(got, "second\nagain\n") {
		t.Errorf("the branch has %q", got)
	}
}

func TestBoardOpensAPullRequest(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), runWithALargeChange(t)
	path := "PATH=" + filepath.Dir(testkit.Tool(t, "gh")) + ":/usr/bin:/bin"
	dir := filepath.Join(w.work, "github")
	w.env = append(append(w.env, githubserver.Start(t, dir).Env...), path)
	w.run("sh", "-ec", `git clone -q --bare . "$1/acme/app.git"; git remote add origin "$0.git"; git fetch -q`, githubserver.URL, dir)
	tab.Open(w.board())
	tab.Press("Commit to a branch")
	tab.Press("Push and open a pull request")
	tab.Sees(".standing a", "/acme/app/pull/1")
	w.has("github/state.json", "a.txt:2 is odd")
}

func TestReportPageCanBeSentOn(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), runWithALargeChange(t)
	page := w.run(w.team, "report", "--html")
	if strings.Contains(page, w.work) || strings.Contains(page, "/worktrees/") {
		t.Errorf("the page names a folder of this machine:\n%.6000s", page)
	}
	tab.Resize(360, 700)
	tab.Open("file://" + w.write("report.html", page))
	tab.Sees("p", "SECOND-PARAGRAPH")
	tab.Sees("li", "by mid: Wrote it in a.txt:\n    indented")
	readsTheChange(tab)
	tab.Press("How run")
	tab.Point("table", "")
	tab.Photograph("phone")
	tab.Await(`document.documentElement.scrollWidth <= 360 && document.querySelector("th:last-child").offsetHeight < 40`)
}

func TestBoardLeavesTheReaderAlone(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	w.write("script/execute", `seq 400 >a.txt; seq 400 >b.txt; echo done`)
	w.write("script/verify", "hang")
	w.run(w.team, "run", "--detach", "task")
	tab.Open(w.board())
	tab.Sees(".events", "verify: critic started")
	news := func(text string) func() {
		return func() {
			w.run(w.team, "tell", w.latestRun(), text)
			tab.Sees(".events", text)
		}
	}
	tab.Press("Diff")
	const line = `.file[data-path="b.txt"] .line:nth-child(200)`
	tab.Point(line, "")
	tab.Eval(`getSelection().selectAllChildren(line = document.querySelector(%s)), place = line.getBoundingClientRect().top`, line)
	news("NEWS-1")()
	tab.Await(`line.isConnected && line.getBoundingClientRect().top === place && getSelection().toString().trim() === "199"`)

	tab.Point(line+" i", "").Click(1)
	tab.Type("comment", "TYPING")
	news("NEWS-3")()
	tab.Await(`document.activeElement.value === "TYPING"`)

	tab.Point(".bar.busy", "a").Click(1, news("NEWS-2"))
	tab.Sees(".job", "verify by critic")

	// The run's own tabs show what is current, whenever they are pressed.
	tab.Press("Task")
	tab.Press("Events")
	tab.Sees(".events", "NEWS-2")

	// A second click where Stop was does nothing, whether or not it counts as a double click.
	stop := tab.Point("header button", "Stop")
	stop.Click(1)
	tab.Sees(offered, "Resume")
	idle(tab)
	stop.Click(2)
	stop.Click(1)
	idle(tab)
	w.stands("stopped", "plan-1 audit-1 execute-a-1 verify-a-1", "")
}

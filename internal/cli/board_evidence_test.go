package cli

import (
	"strings"
	"testing"

	"agent-team/internal/confine"
	"agent-team/internal/testkit"
	"agent-team/internal/testkit/browser"
)

// runWithARegression breaks line 40 of a.txt, which a judge's experiment shows. The rework adds 30 lines above it,
// mends it, removes line 60 and renames the file. One test fails before the run, and another after the first attempt.
func runWithARegression(t *testing.T, refusedHost string) *workshop {
	w := newWorkshop(t)
	w.editRoster(`"assignment"`, `"rules": {"network": ["example.test"]},
"project": {"gates": {"subtask": [{"run": "sh tests.sh", "junit": "report.xml"}]}}, "assignment"`)
	w.write("project/.gitignore", "report.xml\n")
	w.write("plan.json", `{"subtasks": [{"id": "a", "goal": "g", "acceptance": ["c"]}]}`)
	w.write("project/tests.sh", `test -e broken && new='<failure/>'
echo "<testsuite><testcase name='sound'/><testcase name='OLD-TEST'><failure/></testcase>
<testcase name='NEW-TEST'>$new</testcase></testsuite>" >report.xml; echo tested; exit 1`)
	w.run("sh", "-ec", `seq -f 'line %g' 100 >a.txt; git add -A; git -c user.name=U -c user.email=u@example.com commit -qm more`)
	w.write("script/execute-a-1", `touch broken; echo done`)
	w.write("script/execute-a-2", `rm broken; seq -f 'line %g' 101 | sed 's/^line 40$/& BAD/' >a.txt; echo done`)
	w.write("script/execute-a-3", `rm a.txt; (seq 30; seq -f 'line %g' 101 | sed 's/^line 40$/& ok/; 60d') >b.txt; echo done`)
	fences := strings.NewReplacer("~~~", "\\`\\`\\`")
	w.write("script/verify-a-1", fences.Replace(`cat <<END
~~~try
grep -h '^line 40' ?.txt
~~~
~~~try
git ls-remote `+refusedHost+` >/dev/null 2>&1; echo ALIKE
~~~
END`))
	w.write("script/verify-a-2", fences.Replace(`cat <<END
- blocking: a.txt:40 is spoilt
~~~repro
! grep -q BAD ?.txt || { echo DEFECT: \$((6 * 7)) went wrong; exit 1; }; echo ALL-WELL
~~~
- minor: a.txt:50 is odd
- minor: a.txt:60 is needless
- minor: README:1 does not say so
- intended: a.txt:101 is a new last line
VERDICT: fail
END`))
	w.run(w.team, "run", "task")
	return w
}

// findsEachAtItsCode is the same for the board and for the report. The list has the links, and diff the lines.
func findsEachAtItsCode(tab *browser.Tab, open func(), list, diff string) {
	for _, f := range []struct{ text, above, says string }{
		{"a.txt:50 is odd", "line 50", "Its code is now at b.txt:80."},
		{"a.txt:60 is needless", "", "Its line is gone."},
		{"a.txt:40 is spoilt", "line 40 ok", "Its line was rewritten, and is now b.txt:70."},
	} {
		open()
		tab.Point(list, f.text).Click(1)
		tab.Await(`((finding) => finding?.matches(%s) && finding.innerText.includes(%s) && finding.innerText.includes(%s) &&
			(finding.previousElementSibling?.textContent ?? "") === %s &&
			finding.getBoundingClientRect().top > 40 && finding.getBoundingClientRect().bottom < innerHeight
		)(document.activeElement)`, diff+" .finding", f.text, f.says, f.above)
	}
	tab.Point(diff+" .finding summary", "a regression").Click(1)
	tab.Sees(diff+" .finding", "DEFECT: 42 went wrong")
	tab.Sees(diff+" .finding", "ALL-WELL")
}

func TestBoardLeadsToFindingsAndShowsTheirEvidence(t *testing.T) {
	testkit.Exhaustive(t)
	tab, host := browser.Start(t), testkit.Faraway(t, nil)
	w := runWithARegression(t, "http://"+host+"/x")
	tab.Open(w.board())
	tab.Sees(".standing", "failing before the run, and still: OLD-TEST")
	findsEachAtItsCode(tab, func() { tab.Press("Findings") }, ".job .remark", ".job")
	tab.Photograph("finding")
	findsEachAtItsCode(tab, func() { tab.Press("Caught") }, ".record .remark", ".record")

	tab.Press("Findings")
	tab.Press("README:1")
	tab.Await(`document.activeElement.previousElementSibling?.textContent === "A project."`)
	tab.Press("Findings")
	tab.Sees(".job li:has(.badge.warn)", "critic says that the task asks for this")
	tab.Sees(".job .badge.bad", "regression")
	tab.Point(".job li summary", "a regression").Click(1)
	tab.Sees(".job li", "DEFECT: 42 went wrong")
	tab.Press("`sh tests.sh` exited with 1, failing NEW-TEST")
	tab.Sees(".job li pre", "tested")
	tab.Photograph("findings")

	tab.Press("Experiments")
	tab.Press("verify: critic ran 2 experiments")
	tab.Sees(".experiment", "grep -h")
	tab.Sees(".sides > :first-child", "Old code: exit 0\nline 40")
	tab.Sees(".sides > :last-child", "line 40 BAD")
	tab.Sees(".experiment", "The same on the old code and the new: exit 0\nALIKE")
	tab.Photograph("experiments")
	tab.Press("Tried")
	tab.Sees(".record", "and proved 1 regression")
	tab.Sees(".record summary", "a · verify: 2 earlier experiments ran again")

	// A bar opens its own gate or call, among others of the same job.
	tab.Point(`.bar.bad[title*="2 failed"]`, "").Click(1)
	tab.Sees(".job details[open] summary", "1 new failure 1 old failure")
	tab.Sees(".job details[open]", "Failing because of this work\nNEW-TEST\nFailing before the run too\nOLD-TEST")
	tab.Photograph("tests")
	tab.Point(`.bar[title^="a: verify, fail"]`, "").Click(1)
	tab.Await(`document.querySelectorAll(".job details[open]").length === 1 && document.activeElement.matches("[open] > summary")`)
	tab.Sees(".job details[open] > summary", "fail verify")

	if confine.Available() == nil && confine.CanLimitConnections() == nil {
		tab.Sees(".job .outcome.warn", "was refused "+host)
		tab.Point("summary:has(.badge.warn)", "").Click(1)
		tab.Sees("main > div > details li", "a: a judge's script was refused "+host)
		tab.Photograph("warnings")
	}

	tab.Open("file://" + w.write("report.html", w.run(w.team, "report", "--html")))
	findsEachAtItsCode(tab, func() {}, "li > a", ".change")
	tab.Photograph("report-finding")
	if page := w.read("report.html"); strings.Contains(page, "A project.") {
		t.Error("the report quotes a file that the work never touched")
	}
}

func TestBoardGraphFollowsThePlanAndTheWork(t *testing.T) {
	testkit.Exhaustive(t)
	tab, w := browser.Start(t), newWorkshop(t)
	const terms = `"goal": "g", "acceptance": ["c"]`
	chain := func(afterA string) string {
		return `{"subtasks": [{"id": "a", ` + terms + afterA + `}, {"id": "b", ` + terms + `, "depends_on": ["a"]},
{"id": "new", "title": "ADDED", "files": "new.txt", ` + terms + `, "depends_on": ["b"]}]}`
	}
	w.write("plan.json", threeSubtasks)
	w.write("script/execute-new", "await seen; echo new >new.txt; echo done")
	w.write("script/review", "hang")
	w.run(w.team, "run", "--detach", "--approve", "task")
	tab.Resize(800, 900)
	tab.Open(w.board())
	draws := func(cards string) {
		tab.Await(`[...document.querySelectorAll(".node strong")].map((e) => e.textContent).join() === %s`, cards)
	}
	draws("a,b,c,integration")
	tab.Press("Edit the plan")
	tab.Press("Drop b")
	draws("a,c,integration")
	tab.Press("JSON")
	tab.Type("plan", chain(`, "depends_on": ["new"]`)) // the page must bear a cycle, and a text in place of a list
	draws("a,b,new,integration")
	tab.Press("new")
	tab.Sees(".job dd", "new.txt")
	tab.Press("a")
	tab.Type("plan", strings.Replace(chain(""), `"new.txt"`, `["new.txt"]`, 1))
	tab.Press("Approve as edited")

	tab.Sees(".node.busy", "ADDED")
	tab.Await(`((card, frame) => card.left >= frame.left && card.right <= frame.right)(
		...[".node.busy", ".scroll"].map((selector) => document.querySelector(selector).getBoundingClientRect()))`)
	tab.Photograph("graph")

	// Once the reader has scrolled away from the work, the graph stays where they put it.
	tab.Eval(`document.querySelector(".scroll").scrollLeft = 0`)
	w.write("seen", "")
	tab.Sees(".node.busy", "integration")
	if left := tab.Eval(`document.querySelector(".scroll").scrollLeft`).Num; left != 0 {
		t.Errorf("the graph scrolled to %v", left)
	}
}

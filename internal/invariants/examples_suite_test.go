package invariants

const applied = "done, applied"

var aAndB = planOf("", checked("a"), checked("b"))

// suiteExamples are stories about old failures, declared checks and tests that cannot be run.
var suiteExamples = map[string]story{
	"right work beside an old failure is stopped, killed and committed": {
		Plan: onlyA, Gates: suiteOnWork, OldFailure: true, Reworks: 1,
		Steps: []step{
			do("run", hold("verify-a")).with("--commit"), do("stop"), do("resume", hold("review")), do("kill"),
			do("resume").leaves(applied),
		},
	},
	"work breaks a test beside an old failure, and is retried onto a branch": {
		Kind: quick, Plan: onlyA, Gates: suiteOnWork, OldFailure: true,
		Steps: []step{
			do("run", always("execute-a", "broken")).with("--branch").leaves("failed"), do("retry"), do("pr"),
		},
	},
	"an old failure is mended between two runs": {
		Kind: quick, Plan: onlyA, Gates: suiteOnMerge, OldFailure: true,
		Steps: []step{
			do("run").leaves(applied), do("mend failure"), do("run", always("execute-a", "stale")).leaves("failed"),
		},
	},
	"an old failure that hid the work's own is mended before the apply": {
		Kind: quick, Plan: onlyA, Gates: suiteOnWork, OldFailure: true,
		Steps: []step{
			do("run", always("execute-a", "stale")).with("--no-apply"), do("mend failure"), do("apply").leaves("done"),
			do("apply --reconcile").leaves(applied),
		},
	},
	"a failure is added before the apply": {
		Kind: quick, Plan: onlyA, Gates: suiteOnWork,
		Steps: []step{do("run").with("--no-apply"), do("add failure"), do("apply").leaves(applied)},
	},
	"a failure is added before a reconciled apply": {
		Kind: quick, Plan: onlyA, Gates: suiteOnWork,
		Steps: []step{
			do("run").with("--no-apply"), do("add failure"), do("edit").variant(editA),
			do("apply --reconcile").leaves(applied),
		},
	},
	"an uncommitted failure hides the work's own from a commit and a push": {
		Kind: quick, Plan: onlyA, Gates: suiteOnWork,
		Steps: []step{
			do("run", hold("execute-a")), do("stop"), do("add failure"),
			do("run", always("execute-a", "stale")).with("--no-apply"), do("pr"), do("apply --commit"),
		},
	},
	"a follow-up carries a failure that the person has mended": {
		Kind: quick, Plan: onlyA, Sequel: onlyE, Gates: suiteOnWork, OldFailure: true,
		Steps: []step{
			do("run", always("execute-a", "stale")).with("--no-apply"), do("mend failure"),
			do("run --after", always("execute-a", "stale")).leaves("failed"),
		},
	},
	"a follow-up breaks the test that the run before it mended": {
		Kind: quick, Plan: onlyA, Gates: suiteOnMerge, OldFailure: true,
		Steps: []step{
			do("run", always("execute-a", "mend")).with("--no-apply"),
			do("run --after", always("execute-a", "stale")).leaves("failed"),
		},
	},
	"one subtask breaks the test that another has mended": {
		Plan: aAndB, Gates: suiteOnWork, OldFailure: true,
		Steps: []step{do("run", always("execute-a", "mend"), always("execute-b", "stale")).leaves("failed")},
	},
	"a part is applied beside an old failure": {
		Plan: aAndB, Gates: suiteOnWork, OldFailure: true,
		Steps: []step{do("run", always("execute-b", "broken")).leaves("failed"), do("apply --partial")},
	},
	"a declared check refuses work after a kill": {
		Kind: quick, Plan: onlyA, Makefile: ".", Declares: true,
		Steps: []step{
			do("run", hold("execute-a")), do("kill"), do("resume", always("execute-a", "untidy")).leaves("failed"),
			do("retry").leaves(applied),
		},
	},
	"untested work is killed, resumed and offered to a pull request": {
		Kind: quick, Plan: onlyA, Untestable: true,
		Steps: []step{
			do("run").leaves("stopped"), do("resume", hold("verify-a")), do("kill"), do("resume").leaves("unverified"),
			do("pr"), do("run --after").leaves("stopped"),
		},
	},
	"a part of untested work is applied": {
		Plan: aAndB, Untestable: true,
		Steps: []step{do("run").leaves("stopped"), do("resume", always("execute-b", "red")), do("apply --partial")},
	},
}

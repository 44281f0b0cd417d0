package invariants

var (
	onlyA = planOf("", checked("a"))
	onlyE = planOf("", checked(sequelID))
)

// Variants of an edit.
const (
	editA   = 4  // adds a line where subtask a adds its own
	redEdit = 11 // adds a red line to the file of subtask b
)

// deliveryExamples are stories about the ways out of a run: what has to pass, where it goes, and what stays behind.
var deliveryExamples = map[string]story{
	"a gate reads what the one before it generates": {
		Plan: onlyA, Gates: scannedPackages,
		Steps: []step{do("run", always("execute-a", "broken"))},
	},
	"the linter of a build is installed late": {
		Plan: onlyA, Gates: lintedBuild, NoLinter: true, Reworks: 1,
		Steps: []step{do("run"), do("install lint"), do("resume")},
	},
	"a scan of the build is added before the apply": {
		Plan: onlyA, Gates: onMerge("build dist"),
		Steps: []step{
			do("run", always("execute-a", "sloppy")).with("--no-apply"),
			do("change gates").variant(scanTheBuild), do("apply"),
		},
	},
	"a found test refuses the work": {
		Plan: planOf("", checked("b")), Makefile: "web", Reworks: 1,
		Steps: []step{do("run", once("execute-b", "sloppy")).with("--branch"), do("pr")},
	},
	"a run is queued behind one that is red with the person's edit": {
		Plan: planOf("forbid red", checked("a")), Sequel: onlyE,
		Steps: []step{do("run", hold("review")), do("edit").variant(redEdit), do("queue"), do("let go"), do("let go")},
	},
	"a queue runs to its end": {
		Plan: onlyA, Sequel: onlyE,
		Steps: []step{do("run", hold("review")), do("queue").with("--commit"), do("let go"), do("let go"), do("undo")},
	},
	"a queue is stopped and resumed in order": {
		Kind: quick, Plan: onlyA,
		Steps: []step{do("run", hold("verify-a")), do("queue"), do("stop"), do("resume earlier"), do("resume")},
	},
	"a follow-up breaks the test of the run that it carries": {
		Plan: onlyA, Sequel: onlyE,
		Steps: []step{do("run").with("--no-apply"), do("run --after", always("execute-e", "spoil"))},
	},
	"a follow-up breaks the test of a run that is applied": {
		Plan: onlyA, Sequel: onlyE,
		Steps: []step{do("run"), do("run --after", always("execute-e", "spoil"))},
	},
	"a follow-up that breaks an earlier --test goes to a pull request": {
		Kind: quick, Plan: onlyA,
		Steps: []step{
			do("run").with("--no-apply", "--test=lint a"),
			do("run --after", always("execute-a", "sloppy")).with("--no-apply"), do("pr"),
		},
	},
	"the reconciler of an apply breaks what a scoped gate covers": {
		Plan: onlyA, Gates: scopedToWeb,
		Steps: []step{
			do("run").with("--no-apply"), do("edit").variant(editA),
			do("apply --reconcile", always("reconcile-_apply", "spoil")),
		},
	},
	"the reconciler of an apply breaks a squad's half": {
		Kind: squads, Plan: planOf("", checked("a"), checked("b")),
		Steps: []step{
			do("run").with("--no-apply"), do("edit").variant(editA),
			do("apply --reconcile", always("reconcile-_apply", "spoil")),
		},
	},
	"a reconciled apply is stopped and resumed": {
		Plan: onlyA,
		Steps: []step{
			do("run").with("--no-apply"), do("edit").variant(editA),
			do("apply --reconcile", hold("verify-_apply")), do("stop"), do("resume"), do("undo"),
		},
	},
	"a proved defect comes back in the part that passed": {
		Plan: planOf("", checked("a"), checked("b"), checked("c")), Reworks: 1,
		Steps: []step{
			do("run",
				once("execute-a", "buggy"), always("verify-a", "prove"),
				always("execute-b", "buggy"), always("execute-c", "red"),
			),
			do("apply --partial"),
		},
	},
	"the strict round proves a defect of the work that stands": {
		Plan: onlyA, Reworks: 1,
		Steps: []step{
			do("run", always("execute-a", "buggy"), once("verify-a", "minor"), always("verify-a", "prove")).
				with("--strict"),
		},
	},
	"a regression is passed as minor": {
		Plan: onlyA, Reworks: 1,
		Steps: []step{do("run", once("execute-a", "buggy"), always("verify-a", "excuse")).with("--branch"), do("pr")},
	},
	"a regression stays, and the part that passed is taken": {
		Plan:  planOf("", checked("a"), checked("b")),
		Steps: []step{do("run", always("execute-a", "buggy"), always("verify-a", "excuse")), do("apply --partial")},
	},
	"a judge is stopped between its experiment and its verdict": {
		Plan: onlyA,
		Steps: []step{
			do("run", once("verify-a", "try"), always("verify-a", "hold")).with("--commit"), do("stop"),
			do("resume", once("review", "try")), do("run --after", once("verify-a", "try")),
		},
	},
	"a proved defect is overruled": {
		Plan:  onlyA,
		Steps: []step{do("run", always("execute-a", "buggy"), always("verify-a", "prove")), do("accept")},
	},
	"a hook breaks what is committed": {
		Plan: onlyA, Hook: "red",
		Steps: []step{do("run").with("--commit")},
	},
	"a hook tidies what is committed and pushed": {
		Plan: onlyA, Hook: "ok", Slow: true,
		Steps: []step{do("run").with("--commit"), do("undo"), do("restore"), do("pr")},
	},
	"a run changes a file that has an uncommitted edit": {
		Plan:  onlyA,
		Steps: []step{do("run").with("--no-apply"), do("edit").variant(editA), do("run")},
	},
	"a hook breaks what goes on a branch": {
		Plan: onlyA, Hook: "red",
		Steps: []step{do("run").with("--branch"), do("pr")},
	},
	"unverified work goes to a draft": {
		Plan: planOf("", linted("a")), NoLinter: true,
		Steps: []step{do("run"), do("pr"), do("pr").variant(asDraft), do("apply")},
	},
	"half of a result is restored, and the next run writes in its place": {
		Kind: pipeline, Plan: planOf("", checked("a"), checked("b")), Reworks: 1, Parallel: true,
		Steps: []step{do("run"), do("restore"), do("run")},
	},
	"a merged commit takes the place of a restored result": {
		Plan: onlyA,
		Steps: []step{
			do("run"), do("restore"), do("switch").variant(withRivalCommit), do("switch"), do("merge"),
			do("apply"), do("forget"),
		},
	},
	"a result's branch is reset": {
		Plan:  onlyA,
		Steps: []step{do("run").with("--branch"), do("reset").variant(1), do("apply --branch"), do("forget")},
	},
	"the name of a result's branch is used for other work": {
		Plan: onlyA,
		Steps: []step{
			do("run").with("--branch"), do("reset").variant(1),
			do("switch").variant(withPrivateCommit + 1), do("switch"), do("pr"),
		},
	},
	"a run that hid a notebook's outputs is forgotten": {
		Plan: planOf("", writing("a", notebookFile)), Notebook: true,
		Steps: []step{do("run"), do("forget")},
	},
	"the branch is switched under a queue": {
		Kind: quick, Plan: onlyA,
		Steps: []step{do("run", hold("verify-a")), do("queue"), do("switch"), do("let go"), do("let go")},
	},
	"the branch is switched under a review": {
		Plan:  onlyA,
		Steps: []step{do("run"), do("review --fix", hold("inspect")), do("switch"), do("let go")},
	},
	"a review's fix is undone, asked for again and stopped": {
		Plan: onlyA,
		Steps: []step{
			do("run"), do("review --fix"), do("undo"), do("review --fix", hold("execute-a")), do("stop"), do("resume"),
		},
	},
	"the branch is switched under a run with --branch": {
		Plan: onlyA,
		Steps: []step{
			do("run", hold("review")).with("--branch"), do("switch").variant(withPrivateCommit), do("let go"),
		},
	},
	"the branch is switched before the pull request": {
		Plan:  onlyA,
		Steps: []step{do("run").with("--no-apply"), do("switch").variant(withPrivateCommit), do("pr")},
	},
	"a pull request would publish the person's commit": {
		Kind: quick, Plan: onlyA,
		Steps: []step{
			do("run").with("--no-apply"), do("edit"), do("commit"), do("pr"),
			do("edit"), do("commit").variant(andPush), do("pr").variant(againstOther),
		},
	},
	"the person commits the result before its pull request": {
		Kind: quick, Plan: onlyA,
		Steps: []step{do("run"), do("commit"), do("pr"), do("pr")},
	},
	"the run ahead in a queue is forgotten": {
		Plan:  onlyA,
		Steps: []step{do("run", hold("plan")), do("queue"), do("stop"), do("forget earlier"), do("resume")},
	},
	"a committed run is retried and fails": {
		Kind: quick, Plan: onlyA,
		Steps: []step{do("run").with("--commit"), do("retry", always("execute-a", "red"), always("verify-a", "fail"))},
	},
	"a merge is red and there is no rework": {
		Plan:  planOf("forbid broken", checked("a")),
		Steps: []step{do("run", always("execute-a", "broken")), do("hint")},
	},
}

package invariants

import (
	"cmp"
	"testing"

	"agent-team/internal/testkit"
)

func do(action string, luck ...luck) step { return step{Do: []string{action}, Luck: luck} }

func (s step) on(target string) step {
	s.Target = target
	return s
}

func (s step) variant(n int) step {
	s.Variant = n
	return s
}

func (s step) with(flags ...string) step {
	s.Flags = flags
	return s
}

func (s step) leaves(state string) step {
	s.Leaves = state
	return s
}

func planOf(integration string, subtasks ...subtask) plan {
	return plan{Subtasks: subtasks, Integration: integration}
}

func checked(id string, after ...string) subtask { return subtask{ID: id, After: after, Tool: "check"} }

func linted(id string) subtask { return subtask{ID: id, Tool: "lint"} }

func writing(id, also string) subtask { return subtask{ID: id, Tool: "check", Also: also} }

// examples are short stories in which features meet. They are planned runs unless they say otherwise.
var examples = map[string]story{
	"a gate is added before the final review": {
		Plan: planOf("", checked("a")),
		Steps: []step{
			do("run", always("execute-a", "sloppy"), hold("review")), do("stop"), do("change gates"), do("resume"),
		},
	},
	"a dependency is reworked under an accepted subtask": {
		Plan: planOf("forbid broken", linted("a"), checked("b", "a")), NoLinter: true, Reworks: 1,
		Steps: []step{
			do("run", always("execute-a", "sloppy"), always("verify-b", "fail")),
			do("install lint"), do("accept").on("b"),
		},
	},
	"a test needs an ignored file": {
		Plan:  planOf("forbid broken", checked("a")),
		Steps: []step{do("run", always("execute-a", "hidden")), do("clean")},
	},
	"work whose gate cannot run is accepted": {
		Plan: planOf("forbid broken", linted("a")), NoLinter: true,
		Steps: []step{do("run", always("verify-a", "fail")), do("accept")},
	},
	"a merge is mended by hand and replanned": {
		Plan:  planOf("", checked("a")),
		Steps: []step{do("run", always("review", "fail")), do("retry --mine"), do("replan").variant(addSubtask)},
	},
	"a filter hides a notebook's outputs": {
		Plan: planOf("", writing("a", notebookFile)), Notebook: true, Secret: true,
		Steps: []step{do("run"), do("undo")},
	},
	"a part is applied after the whole": {
		Plan:  planOf("", checked("a"), checked("b")),
		Steps: []step{do("run"), do("commit"), do("retry", always("execute-b", "red")).on("b"), do("apply --partial")},
	},
	"a stopped executor is retried": {
		Plan:  planOf("", checked("a")),
		Steps: []step{do("run", hold("execute-a")), do("stop"), do("retry")},
	},
	"a worktree is edited during its gate": {
		Plan:  planOf("", checked("a")),
		Steps: []step{do("run", hold("gate-a")), do("edit worktree"), do("let go")},
	},
	"half of a result is restored": {
		Plan:  planOf("", checked("a"), checked("b")),
		Steps: []step{do("run"), do("restore"), do("apply")},
	},
	"a run and its follow-up are applied in turn": {
		Kind: quick, Plan: planOf("", checked("a")),
		Steps: []step{
			do("run").with("--no-apply"), do("run --after").with("--no-apply"), do("apply earlier"), do("apply"),
		},
	},
	"a follow-up applies the run before it": {
		Kind: quick, Plan: planOf("", checked("a")),
		Steps: []step{do("run").with("--no-apply"), do("run --after"), do("apply earlier")},
	},
	"a conflict that no reconciler has tried is mended by hand": {
		Plan: planOf("",
			subtask{ID: "a", Tool: "true", Also: sharedFile},
			subtask{ID: "b", Tool: "true", Also: sharedFile},
		),
		Steps: []step{do("run"), do("retry --mine")},
	},
	"a gate is added before the apply": {
		Plan:  planOf("", checked("a")),
		Steps: []step{do("run", always("execute-a", "sloppy")).with("--no-apply"), do("change gates"), do("apply")},
	},
	"a worktree is edited during its verification": {
		Plan:  planOf("", checked("a")),
		Steps: []step{do("run", hold("verify-a")), do("edit worktree"), do("let go")},
	},
	"a replan cuts an executor off": {
		Plan:  planOf("", checked("a")),
		Steps: []step{do("run", hold("execute-a")), do("replan").variant(changeGoal)},
	},
	"a pipeline's worker writes an ignored file": {
		Kind: pipeline, Plan: planOf("", checked("a")), Gates: onMerge("forbid red"),
		Steps: []step{do("run", always("execute-a", "hidden"))},
	},
	"the merge is retried before there is a plan": {
		Plan:  planOf("", checked("a")),
		Steps: []step{do("run", hold("plan")), do("retry").on("_run")},
	},
	"a pipeline is retried after a red gate, and killed": {
		Kind: pipeline, Plan: planOf("", checked("a")), Gates: onMerge("forbid red"),
		Steps: []step{
			do("run", always("execute-a", "red")), do("hint", hold("execute-b")), do("kill"), do("resume"),
		},
	},
	"a pipeline is stopped": {
		Kind: pipeline, Plan: planOf("", checked("a")),
		Steps: []step{do("run", hold("execute-a")), do("stop"), do("resume")},
	},
	"dependencies conflict and there is no rework": {
		Plan:  planOf("", writing("a", sharedFile), writing("b", sharedFile), checked("c", "a", "b")),
		Steps: []step{do("run"), do("hint")},
	},
	"a hosted run of squads is killed": {
		Kind: squads, Hosted: true, Plan: planOf("forbid broken", checked("a"), checked("b")),
		Steps: []step{do("run", hold("verify-b")), do("kill"), do("resume"), do("undo")},
	},
}

func TestExamples(t *testing.T) {
	testkit.Exhaustive(t)
	t.Parallel()
	for _, group := range []map[string]story{examples, deliveryExamples, suiteExamples, secretExamples} {
		for name, s := range group {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				s.Kind = cmp.Or(s.Kind, planned)
				verify(t, s, false)
			})
		}
	}
}

package invariants

import "strings"

// ownersToken is the value of a secret variable. A member with the luck "leak" puts it in its work and in its reply.
const ownersToken = "dummy-4f9a-of-the-owner"

// Invariant 6: a secret does not leave.
const (
	secretInFiles   rule = "6: a secret was written to the checkout"
	secretCommitted rule = "6: a commit of a branch or of the remote holds a secret"
	secretRecorded  rule = "6: a run's journal, report or brief holds a secret"
)

// checkSecretKept leaves the branches to checkBranchesPrivate.
func (m *model) checkSecretKept(c change) {
	for name, text := range c.after {
		if strings.Contains(text, ownersToken) {
			m.violate(secretInFiles, "%s", name)
		}
	}
	for name, text := range readFiles(m.path("home", "runs")) {
		if strings.Contains(text, ownersToken) {
			m.violate(secretRecorded, "%s", name)
		}
	}
}

var secretExamples = map[string]story{
	"a secret is taken out in the rework": {
		Plan: planOf("", checked("a")), Reworks: 1,
		Steps: []step{do("run", once("execute-a", "leak")).with("--branch"), do("pr")},
	},
	"a secret stays in one subtask of two": {
		Plan: planOf("", checked("a"), checked("b")),
		Steps: []step{
			do("run", always("execute-b", "leak"), always("decide-b", "accept")), do("apply --partial"),
			do("retry --mine").on("b"), do("retry").on("b"),
		},
	},
	"a secret is added by the reconciler": {
		Plan: planOf("", writing("a", sharedFile), writing("b", sharedFile)), Reworks: 1,
		Steps: []step{do("run", always("reconcile", "leak")), do("hint")},
	},
	"a secret is added by a pipeline": {
		Kind: pipeline, Plan: planOf("", checked("a")),
		Steps: []step{do("run", always("execute-b", "leak")), do("resume")},
	},
}

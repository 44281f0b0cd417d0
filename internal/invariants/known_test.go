package invariants

import (
	"slices"
	"strings"
)

// knownViolations are faults of the product that are tolerated until they are mended. Whoever mends one removes its
// line. With -strict none is tolerated.
var knownViolations = []knownViolation{
	{rule: redOwnGate},
	{rule: redNewGate},
	{rule: gateCannotRun},
	{rule: staleWork},
	{rule: mendDropped},
	{rule: ignoredLost},
	{rule: handEditLost, action: "let go"},
	{rule: outputLost},
	{rule: droppedUntold},
	{rule: saysApplied},
	{rule: saysNotApplied},
	{rule: applyFellShort},
	{rule: falseConflict},
	{rule: undoInexact, detail: notebookFile},
	{rule: workTakenOut},
	{rule: secretOnBranch},
	{rule: deadEnd, detail: "in 0 tries"},
	{rule: panicked, detail: ".retry("},
	{rule: stopIsFailure},
}

type knownViolation struct {
	rule   rule
	action string // only after this action, if it is set
	detail string // only with this text in the detail, if it is set
}

func isKnown(v violation, action string) bool {
	return slices.ContainsFunc(knownViolations, func(k knownViolation) bool {
		return k.rule == v.rule && (k.action == "" || k.action == action) && strings.Contains(v.detail, k.detail)
	})
}

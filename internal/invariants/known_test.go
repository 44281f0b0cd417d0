package invariants

import (
	"slices"
	"strings"
)

// knownViolations are faults of the product that are tolerated until they are mended. Whoever mends one removes its
// line. Each shows in at least one of the examples; with -strict none is tolerated.
var knownViolations []violation

// isKnown reports whether the list has the rule, with a part of the detail or with none.
func (v violation) isKnown() bool {
	return slices.ContainsFunc(knownViolations, func(known violation) bool {
		return known.rule == v.rule && strings.Contains(v.detail, known.detail)
	})
}

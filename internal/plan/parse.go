package plan

import (
	"fmt"
	"strings"

	"agent-team/internal/plain"
)

// Limits that no real plan comes near.
const (
	MaxBytes    = 4 << 20 // the whole text, prose included
	MaxDepth    = 32      // objects and lists inside one another
	MaxIDLength = 40
)

// maxProblems keeps the list short enough to send back to a model.
const maxProblems = 50

// Problems is all that is wrong with a plan, each worded so that its author can fix it.
type Problems []string

func (p Problems) Error() string {
	if len(p) == 1 {
		return p[0]
	}
	return fmt.Sprintf("%d problems:\n- %s", len(p), strings.Join(p, "\n- "))
}

func (p *Problems) add(format string, args ...any) {
	switch {
	case len(*p) < maxProblems:
		*p = append(*p, plain.Line(fmt.Sprintf(format, args...), 400))
	case len(*p) == maxProblems:
		*p = append(*p, "there are more problems; fix these first")
	}
}

func (p Problems) full() bool { return len(p) > maxProblems }

// Parse reads the plan in text, which may be bare JSON, fenced, or have prose
// around it, and may have comments and trailing commas. A maxSubtasks of 0
// sets no limit. The error is always a Problems.
func Parse(text string, maxSubtasks int) (*Plan, error) {
	if len(text) > MaxBytes {
		return nil, Problems{fmt.Sprintf("the plan is %d bytes long, and the limit is %d MiB", len(text), MaxBytes>>20)}
	}
	var problems Problems
	root, err := extract(strings.ToValidUTF8(strings.TrimPrefix(text, "\ufeff"), "\ufffd"))
	if err != nil {
		problems.add("%v", err)
		return nil, problems
	}
	p := decodePlan(root, &problems)
	p.check(maxSubtasks, &problems)
	if len(problems) > 0 {
		return nil, problems
	}
	return p, nil
}

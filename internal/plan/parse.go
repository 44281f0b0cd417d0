package plan

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"agent-team/internal/lazy"
	"agent-team/internal/sanitize"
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
		*p = append(*p, sanitize.Line(fmt.Sprintf(format, args...), 400))
	case len(*p) == maxProblems:
		*p = append(*p, "there are more problems; fix these first")
	}
}

func (p Problems) full() bool { return len(p) > maxProblems }

// Parse reads the plan in a model's reply, which may be bare JSON, fenced, or have prose
// around it, and may have comments and trailing commas. A maxSubtasks of 0
// sets no limit. The error is always a Problems.
func Parse(reply string, maxSubtasks int) (*Plan, error) {
	return ParseRevision(reply, nil, maxSubtasks)
}

// ParseRevision is Parse for a reply that revises before, and may name under "keep" the subtasks that stay as they are.
func ParseRevision(reply string, before *Plan, maxSubtasks int) (*Plan, error) {
	p, _, err := parse(sanitize.WithoutThinking(reply), before, maxSubtasks, extract)
	return p, err
}

// ParseWhole is Parse for a plan that a person wrote. All of the text must be the plan,
// so that no part of it is skipped as prose. The warnings name the keys that are ignored.
func ParseWhole(text string, maxSubtasks int) (p *Plan, warnings []string, err error) {
	return parse(text, nil, maxSubtasks, whole)
}

// Begins reports whether text begins as a plan does: with a brace or a comment.
func Begins(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*")
}

// finder finds the plan's JSON in a text.
type finder func(string) (hujson.Value, error)

func parse(text string, before *Plan, maxSubtasks int, find finder) (*Plan, []string, error) {
	if len(text) > MaxBytes {
		problem := fmt.Sprintf("the plan is %d bytes long, and the limit is %d MiB", len(text), MaxBytes>>20)
		return nil, nil, Problems{problem}
	}
	d := decoder{before: before}
	text = strings.ToValidUTF8(strings.TrimPrefix(text, "\ufeff"), "\ufffd")
	root, err := find(text)
	if err != nil { // the first error is the one to report: after a missing quote, this reading is nonsense
		if mended, again := find(escapeBreaks(text)); again == nil {
			root, err = mended, nil
		}
	}
	if err != nil {
		d.problems.add("%v", err)
		return nil, nil, d.problems
	}
	p := d.plan(root)
	p.check(maxSubtasks, &d.problems)
	if len(d.problems) > 0 {
		return nil, nil, d.problems
	}
	return p, d.warnings, nil
}

// fence is a line that opens or closes a Markdown code block, as in a plan copied from a chat.
var fence = lazy.Regexp("(?m)^[ \t]*```\\w*[ \t\r]*$")

// whole parses all of text as one object.
func whole(text string) (hujson.Value, error) {
	text = strings.TrimRight(fence.ReplaceAllString(text, ""), " \t\r\n")
	if text == "" {
		return hujson.Value{}, errNoObject
	}
	text += "\n" // the parser wants one after a comment on the last line
	root, err := span{end: len(text), depth: measure(text, 0).depth}.parse(text)
	if err == nil && root.Value.Kind() != '{' {
		err = errNoObject
	}
	return root, err
}

package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/journal"
	"agent-team/internal/project/results"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
)

// newFailures returns the output of each test failure that the work caused, within about room bytes. Tests that
// fail in the same way share one output. It returns "" if that would not explain why the command failed, such as
// when the tests did not run to their end.
func newFailures(report *results.Report, check journal.Check, room int) string {
	if report == nil || report.Unfinished != "" || len(check.Tests.New) == 0 {
		return ""
	}
	var text strings.Builder
	var unshown []string
	for _, group := range groupFailures(report.Tests, check.Tests.New) {
		switch {
		case text.Len() > 0 && text.Len()+len(group.output) > room:
			unshown = append(unshown, group.names...)
			continue
		// This failure has no output of its own, so the reader needs the command's whole output.
		case strings.TrimSpace(group.output) == "":
			return ""
		}
		fmt.Fprintf(&text, "FAILED %s\n%s\n", group.names[0], strings.TrimRight(group.output, "\n"))
		if others := group.names[1:]; len(others) > 0 {
			fmt.Fprintf(&text, "FAILED in the same way: %s\n", render.Few(others))
		}
		text.WriteString("\n")
	}
	if len(unshown) > 0 {
		fmt.Fprintf(&text, "FAILED too: %s\n", render.Few(unshown))
	}
	return sanitize.Text(strings.TrimSpace(text.String()))
}

// likeFailures are tests that fail with one message, and the output of the first.
type likeFailures struct {
	names  []string
	output string
}

// groupFailures groups those of the named tests that failed, in the order in which they ran.
func groupFailures(tests []results.Test, names []string) (groups []*likeFailures) {
	byMessage := map[string]*likeFailures{}
	for _, test := range tests {
		if test.Status != results.Failed || !slices.Contains(names, test.Name) {
			continue
		}
		message := messageOf(test.Output)
		if byMessage[message] == nil {
			byMessage[message] = &likeFailures{output: test.Output}
			groups = append(groups, byMessage[message])
		}
		byMessage[message].names = append(byMessage[message].names, test.Name)
	}
	return groups
}

var (
	// pytest marks the lines of the message with an E, and prints the test's source around them.
	pytestMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^E {2,}.*$`) })
	// This matches the parts of an output that say where a test failed: stack frames of Python, JavaScript and
	// Java, quoted source, Go's test headings, line numbers and addresses.
	whereItFailed = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^  File ".*\n(?:    .*\n)*|^\s+at .*\n?|^[\s>]*\d* \|.*\n?|^\s*(?:---|===) [A-Z]+.*\n?|` +
			`\.\w+:\d+(?::\d+)?|0x[0-9a-f]{6,}`)
	})
)

// messageOf is a failure's output without what differs between tests that fail for one cause.
func messageOf(output string) string {
	if lines := pytestMessage().FindAllString(output, -1); len(lines) > 0 {
		output = strings.Join(lines, "\n")
	}
	return whereItFailed().ReplaceAllString(output, "")
}

package inspect

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// flagResults flags what the gate's tests show one by one: an old failure in the work's own test, which the task may
// have been to mend, and tests that passed on the base and no longer run.
func (in Inspector) flagResults(work Work, gate *journal.Gate, found *findings) {
	for _, c := range gate.Checks {
		if old := c.Tests.OldFailures(); c.Command == strings.TrimSpace(work.OwnTest) && len(old) > 0 {
			const detail = "%s fails in this subtask's own test %s, as it did before the change; " +
				"that is justified unless the task was to mend it"
			found.needsRuling(OldFailure, fmt.Sprintf(detail, render.Few(old), c.Quoted()))
		}
	}
	others := slices.Concat(found.flags, in.ruledElsewhere(work.Job))
	for _, lost := range in.checks.LostTests(gate) {
		names := slices.DeleteFunc(lost.Names, func(name string) bool { return isNamedIn(others, name) })
		what := render.Few(names)
		if lost.Names == nil && !slices.ContainsFunc(others, isAboutLostTests) {
			what = render.Count(lost.Count, "test")
		}
		if what != "" {
			found.needsRuling(TestMissing, what+" passed before the change, and "+journal.Quote(lost.Command)+" no longer runs that")
		}
	}
}

// ruledElsewhere returns the flags of the other jobs that a judge has found justified.
func (in Inspector) ruledElsewhere(job journal.JobID) []journal.Flag {
	return engine.Look(in.log, func(s *runstate.State) (flags []journal.Flag) {
		for _, other := range s.JobIDs() {
			for _, f := range s.Job(other).Flags {
				if other != job && !s.IsDropped(other) && f.Ruling == journal.Justified {
					flags = append(flags, f)
				}
			}
		}
		return flags
	})
}

func isAboutLostTests(f journal.Flag) bool {
	return f.Kind == TestMissing || f.Kind == "test_deleted" || f.Kind == "test_skipped"
}

// isNamedIn reports whether a flag about lost tests has the test already. Such a flag may know only its last name,
// without its file, its class or its parameters.
func isNamedIn(flags []journal.Flag, test string) bool {
	test, _, _ = strings.Cut(test, "[")
	words := wordsOf(test)
	return len(words) > 0 && slices.ContainsFunc(flags, func(f journal.Flag) bool {
		return isAboutLostTests(f) && slices.Contains(wordsOf(f.Detail), words[len(words)-1])
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

package check

import (
	"fmt"
	"strings"
	"testing"

	"agent-team/internal/project/results"
)

// ran is a report of tests such as "+a -b ~c", which passed, failed and were skipped. Each is in a file of its name.
func ran(tests string) *results.Report {
	r := &results.Report{NamesAll: true}
	for word := range strings.FieldsSeq(tests) {
		test := results.Test{Name: word[1:], File: word[1:] + ".py"}
		switch word[0] {
		case '+':
			test.Status = results.Passed
			r.Passed++
		case '-':
			test.Status = results.Failed
			r.Failed++
		default:
			test.Status = results.Skipped
			r.Skipped++
		}
		r.Tests = append(r.Tests, test)
	}
	return r
}

func crashed(tests string) *results.Report {
	r := ran(tests)
	r.Unfinished, r.NamesAll = "it crashed", false
	return r
}

// tallied is the report of a runner that names only its failures.
func tallied(tests string) *results.Report {
	r := ran(tests)
	r.Tests, r.NamesAll = failuresOf(r), false
	return r
}

func TestWeigh(t *testing.T) {
	tests := []struct {
		name                 string
		before, earlier, now *results.Report
		changed, mended      []string
		broken               []string
		want                 string // who is to blame, and the new, old and flaky failures
	}{
		{name: "an old failure", before: ran("+a -b"), now: ran("+a -b"), want: "nobody [] [b] []"},
		{name: "a new one", before: ran("+a +b"), now: ran("+a -b"), want: "work [b] [] []"},
		{name: "a new one beside an old", before: ran("+a -b +c"), now: ran("+a -b -c"), want: "work [c] [b] []"},
		{name: "one in place of another", before: ran("+a -b"), now: ran("-a +b"), want: "work [a] [] []"},
		{name: "one that was skipped", before: ran("+a ~b -c"), now: ran("+a -b -c"), want: "work [b] [c] []"},
		{name: "one that was mended", before: ran("+a -b"), now: ran("+a -b"), mended: []string{"b"}, want: "work [b] [] []"},
		{
			name:   "one that the work broke, on a base that has the work",
			before: ran("+a -b"), now: ran("+a -b"), broken: []string{"b"}, want: "work [b] [] []",
		},
		{name: "a crash after an old failure", before: ran("+a -b"), now: crashed("+a -b"), want: "work [] [b] []"},
		{name: "output that can no longer be read", before: ran("+a -b"), want: "work [] [] []"},
		{name: "only the old failure is left", before: ran("+a -b"), now: ran("-b"), want: "work [] [b] []"},
		{name: "no test ever passed", before: ran("-b"), now: ran("-b"), want: "unknown [] [b] []"},
		{name: "output that could never be read", want: "unknown [] [] []"},
		{name: "both crash", before: crashed("+a"), now: crashed("+a"), want: "unknown [] [] []"},
		{name: "one that the base did not reach", before: crashed("+a"), now: ran("+a -b"), want: "unknown [b] [] []"},
		{name: "one that passed before a crash", before: crashed("+a"), now: ran("-a +b"), want: "work [a] [] []"},
		{name: "flaky", before: ran("+a +b"), earlier: ran("-a +b"), now: ran("+a -b"), want: "nobody [] [] [b]"},
		{name: "red twice", before: ran("+a +b"), earlier: ran("+a -b"), now: ran("+a -b"), want: "work [b] [] []"},
		{name: "skipped and then red", before: ran("+a +b"), earlier: ran("-a ~b"), now: ran("+a -b"), want: "work [b] [] []"},
		{name: "red after a crash", before: ran("+a +b"), earlier: crashed("+b"), now: ran("+a -b"), want: "work [b] [] []"},
		{name: "an added test", before: ran("+a"), earlier: ran("-a +b"), now: ran("+a -b"), want: "work [b] [] [] added"},
		{
			name: "flaky, where only failures are named", want: "nobody [] [] [b]",
			before: tallied("+a +b"), earlier: tallied("-a +b"), now: tallied("+a -b"),
		},
		{
			name: "in a changed file, where only failures are named", want: "work [b] [] [] added",
			before: tallied("+a"), earlier: tallied("-a +b"), now: tallied("+a -b"), changed: []string{"b.py"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := weigh(evidence{
				now: tt.now, earlier: tt.earlier, changed: tt.changed, mended: tt.mended, broken: tt.broken,
				before: tt.before, redBefore: !isFinished(tt.before) || tt.before.Failed > 0,
			})
			who := map[blame]string{theWork: "work", nobody: "nobody", cannotTell: "unknown"}[w.blame]
			got := fmt.Sprintf("%s %v %v %v", who, w.new, w.old, w.flaky)
			if w.added {
				got += " added"
			}
			if got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestLostTests(t *testing.T) {
	tests := []struct {
		name        string
		before, now *results.Report
		want        string
	}{
		{"the same", ran("+a -b ~c"), ran("+a -b ~c"), "[] 0"},
		{"missing and skipped", ran("+a +b +c"), ran("+a ~c"), "[b c] 2"},
		{"renamed", ran("+a"), ran("+b"), "[a] 1"},
		{"one that fails is not lost", ran("+a"), ran("-a"), "[] 0"},
		{"nor one that did not pass", ran("+a -b ~c"), ran("+a"), "[] 0"},
		{"a crash says nothing", ran("+a +b"), crashed("+a"), "[] 0"},
		{"nor does an unknown base", nil, ran("+a"), "[] 0"},
		{"fewer by count", tallied("+a +b +c"), tallied("+a"), "[] 2"},
		{"more by count", tallied("+a"), tallied("+a +b"), "[] 0"},
		{"one skipped and one added", tallied("+a +b"), tallied("+a ~b +c"), "[] 1"},
	}
	for _, tt := range tests {
		if got := fmt.Sprint(lostTests(tt.before, tt.now)); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

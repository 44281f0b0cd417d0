// Package show prints a run for the commands that share a view of it: its status, its news, its events and its diff.
package show

import (
	"fmt"
	"strings"

	"agent-team/internal/cli/console"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// StandingWithHints is Standing, with the ways to go on.
func StandingWithHints(out console.Console, s report.Status) {
	Standing(out, s)
	if split := s.Time.String(); split != "" {
		out.Print("time: %s\n", split)
	}
	for _, hint := range s.Hints {
		out.Print("hint: %s\n", hint)
	}
}

// Status prints where the run stands, as text or JSON.
func Status(out console.Console, state *runstate.State, asJSON bool) error {
	s := report.StatusOf(state)
	if asJSON {
		return out.PrintJSON(s)
	}
	Standing(out, s)
	return nil
}

// Standing prints a status as text.
func Standing(out console.Console, s report.Status) {
	out.Print("run %s: %s%s\n", s.Run, s.Status, console.Labelled(": ", s.Reason))
	var rows [][]string
	for _, t := range s.Subtasks {
		row := []string{"", t.ID, string(t.Status)}
		if t.Executor != nil {
			who := "by " + *t.Executor
			if t.Verifier != nil {
				who += ", verifier " + *t.Verifier
			}
			row = append(row, who, render.Count(t.Attempts, "attempt"))
		}
		if len(t.WaitsFor) > 0 {
			row = append(row, "waits for "+strings.Join(t.WaitsFor, ", "))
		}
		if t.Status == journal.Accepted {
			row = append(row, "overruled, not verified")
		}
		rows = append(rows, append(row, tally(t.Flags)...))
	}
	out.PrintTable(rows)
	if s.Pipeline != nil {
		printStages(out, s.Pipeline)
	}
	if s.Review != nil {
		printReview(out, s.Review)
	}
	for _, squad := range s.Squads {
		if len(s.Squads) > 1 {
			out.Print("  squad %s: %d of %d passed, acceptance %s\n",
				squad.ID, squad.Passed, squad.Subtasks, squad.Acceptance)
		}
	}
	for _, flag := range tally(s.MergeFlags) {
		out.Print("  the work as a whole: %s\n", flag)
	}
	if s.OpenMinors > 0 {
		out.Print("  left open: %s\n", render.Count(s.OpenMinors, "minor finding"))
	}
	if s.CommitBranch != nil && s.Applied && s.Commit == nil && !s.IsEmpty {
		out.Print("it is also in your files, uncommitted; to take it out and keep the branch: team undo %s\n", s.Run)
	}
	switch {
	case s.Status == journal.Waiting:
		out.Print("to see what it waits for: team next %s --wait 0\n", s.Run)
	case s.Queued && s.Status.Live():
		out.Print("waits for run %s to end\n", *s.After)
	case s.CommitBranch != nil && s.PullRequest != nil:
		out.Print("committed on branch %s; its pull request is %s\n", *s.CommitBranch, *s.PullRequest)
	case s.CommitBranch != nil:
		out.Print("committed on branch %s; to open a pull request: team pr %s\n", *s.CommitBranch, s.Run)
	case s.Branch != nil && s.OnPull && !s.Applied:
		out.Print("your files are untouched; to add the result to the pull request: team pr %s\n", s.Run)
	case s.Commit != nil:
		out.Print("applied, and committed as %.12s\n", *s.Commit)
	case s.IsEmpty && s.AppliedPart == nil:
		out.Print("the result changes nothing\n")
	case s.Applied:
		out.Print("applied to your files, uncommitted; to take it back: team undo %s\n", s.Run)
	case s.AppliedPart != nil:
		out.Print("only %s is applied\n", *s.AppliedPart)
	case s.Branch != nil:
		out.Print("not applied; the result is %s %s\n", s.KeptOn(), *s.Branch)
	}
	if s.Answer != nil {
		out.Print("\n%s\n\n", *s.Answer)
	}
	if s.RetryAt != nil && s.Status.Live() {
		out.Print("waiting for a limit to reset at %s\n", s.RetryAt.Local().Format("Mon Jan 2 15:04 MST"))
	}
	out.Print("%s, %s, cost %s; details: team report %s\n",
		render.Count(s.Calls, "call"), render.Seconds(s.Seconds), s.Cost(), s.Run)
	for _, caution := range s.Cautions {
		out.Print("%s\n", caution)
	}
}

// tally names flags of one kind and ruling once, with their number.
func tally(flags []report.Flag) (names []string) {
	counts := map[string]int{}
	for _, flag := range flags {
		name := flag.String()
		if counts[name]++; counts[name] == 1 {
			names = append(names, name)
		}
	}
	for i, name := range names {
		if counts[name] > 1 {
			names[i] = fmt.Sprintf("%d × %s", counts[name], name)
		}
	}
	return names
}

func printStages(out console.Console, p *report.Pipeline) {
	var rows [][]string
	for _, stage := range p.Stages {
		took := render.Seconds(stage.Seconds)
		row := []string{"", fmt.Sprint(stage.Number), stage.Role, "-", string(stage.Status), took}
		if stage.Member != nil {
			row[3] = *stage.Member
		}
		if stage.Rounds > 1 {
			row = append(row, render.Count(stage.Rounds, "round"))
		}
		rows = append(rows, row)
	}
	out.PrintTable(rows)
	out.Print("%s\n", strings.Join(p.Remarks(), "\n"))
	if p.Objection != nil { // indented, so that it cannot pass for our own words
		out.Print("the last review:\n    %s\n", strings.ReplaceAll(strings.TrimSpace(*p.Objection), "\n", "\n    "))
	}
}

// printReview indents a reviewer's words, so that they cannot pass for a heading or another's.
func printReview(out console.Console, r *report.Review) {
	for _, f := range r.Findings {
		out.Print("\n%s\n", f.Heading())
		for _, note := range f.Notes {
			out.Print("  %s: %s\n", note.By, strings.ReplaceAll(note.Text, "\n", "\n    "))
			if note.Repro != nil {
				out.Print("    (%s)\n", note.Repro.Outcome)
			}
		}
	}
	if len(r.Findings) > 0 {
		out.Print("\n")
	}
	for _, line := range r.Coverage() {
		out.Print("%s\n", line)
	}
}

package report

import (
	"fmt"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/view/change"
)

// Anchor is the id that the catch has in a drawn change. It is "" unless the catch is a judge's finding on the work.
func (c Catch) Anchor() string {
	if c.job == "" || c.job == journal.Planning {
		return ""
	}
	return "finding-" + strings.ReplaceAll(c.Where, " ", ".") + "-" + c.ID
}

// AnchorOf returns the Anchor of the catch that a reviewer's note is, or "".
func (r Report) AnchorOf(note Note) string {
	for _, c := range r.Catches {
		if c.By == note.By && c.Text == note.Text {
			return c.Anchor()
		}
	}
	return ""
}

// FindingsOn returns what judges said of one subtask's work or, with "", of all the work.
func FindingsOn(s *runstate.State, subtask string) (all []change.Finding) {
	raisedOn := commitsOfFindings(s)
	for _, c := range Of(s).Catches {
		if c.Anchor() == "" || subtask != "" && c.Where != subtask {
			continue
		}
		f := change.Finding{
			Anchor: c.Anchor(), On: raisedOn[findingKey{c.job, c.ID}],
			Heading: fmt.Sprintf("%s %s, %s, found by %s: %s", c.Where, c.ID, c.Weight, c.By, c.State),
			Text:    c.Text, Open: c.State == string(journal.Open),
		}
		if c.job != journal.Applying {
			f.Subtask = c.job.Subtask()
		}
		if c.Repro != nil {
			f.Outcome, f.Script, f.Output, f.Proof = c.Repro.Outcome, c.Repro.Script, c.Repro.Output, c.Repro.Proof
		}
		all = append(all, f)
	}
	return all
}

type findingKey struct {
	job journal.JobID
	id  string
}

// commitsOfFindings gives the commit that each finding was written about. Later rulings keep the text, so its line
// numbers are those of the first verdict. The commit is "" for a finding that came back from an earlier run.
func commitsOfFindings(s *runstate.State) map[findingKey]string {
	commits, byText := map[findingKey]string{}, map[string]string{}
	note := func(job journal.JobID, f journal.Finding, commit string) {
		key := findingKey{job, f.ID}
		if _, known := commits[key]; !known {
			commits[key], byText[f.Text] = commit, commit
		}
	}
	for _, e := range s.Events {
		if e.Verdict != nil {
			for _, f := range e.Verdict.Findings {
				note(e.Job, f, e.Verdict.On.Commit)
			}
		}
		for _, f := range e.Findings {
			if e.Type == journal.Noted { // a review hands it to the run that starts from the reviewed files
				note(e.Job, f, s.Start.Base.Commit)
			} else { // it passes from one job to another
				note(e.Job, f, byText[f.Text])
			}
		}
	}
	return commits
}

// Package panel keeps a few live lines about a run under the stream of its events.
//
// What it shows is a function of the journal and the time, so the process that
// drives a run and one that only watches it draw the same.
package panel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// slow is how long one step may take before its clock is coloured.
const slow = 2 * time.Minute

// Canvas is the room that a frame has.
type Canvas struct {
	Columns, Rows int
	Colour        bool
}

// row is a call, a command, or a subtask that has neither open.
type row struct {
	name, state, member, attempt, clock, detail string

	stateStyle, clockStyle style
	rank                   rank
}

// rank says which rows keep their place when not all fit.
type rank int

const (
	atWork rank = iota
	inTrouble
	toCome
	over
)

// Frame returns the panel's lines, which fit the canvas. A run that has ended has none.
func Frame(s *runstate.State, now time.Time, c Canvas) []string {
	if !s.Status.Live() || c.Rows < 1 {
		return nil
	}
	status := report.StatusOf(s)
	all := rows(s.Busy(), status.Subtasks, now)
	foot := []string{line(c.Columns, c.Colour, totals(status)...)}
	if len(status.Squads) > 1 && c.Rows > 3 {
		foot = slices.Insert(foot, 0, line(c.Columns, c.Colour, squads(status.Squads)...))
	}
	room := c.Rows - len(foot)
	if len(all) > room {
		slices.SortStableFunc(all, func(a, b row) int { return cmp.Compare(a.rank, b.rank) })
		if room > 1 {
			room--
			foot = slices.Insert(foot, 0, line(c.Columns, c.Colour, span{text: tally(all[room:]), style: faint}))
		}
		all = all[:room]
	}
	return append(table(all, c), foot...)
}

// rows keeps the plan's order, after whatever is open outside the plan.
func rows(open []runstate.Busy, subtasks []report.Subtask, now time.Time) []row {
	var planned []row
	for _, t := range subtasks {
		before := len(planned)
		open = slices.DeleteFunc(open, func(b runstate.Busy) bool {
			if b.Job.Subtask() == t.ID {
				planned = append(planned, busyRow(b, t.Attempts, now))
			}
			return b.Job.Subtask() == t.ID
		})
		if len(planned) == before {
			planned = append(planned, restingRow(t))
		}
	}
	var others []row
	for _, b := range open {
		others = append(others, busyRow(b, 0, now))
	}
	return append(others, planned...)
}

func busyRow(b runstate.Busy, attempt int, now time.Time) row {
	r := row{name: cmp.Or(b.Job.String(), "run"), state: b.Step, clock: clock(now.Sub(b.Since)), detail: b.What}
	if now.Sub(b.Since) >= slow {
		r.clockStyle = yellow
	}
	if b.Call != nil {
		if r.member, attempt = b.Call.Member, cmp.Or(attempt, b.Call.Attempt); b.Call.Request != nil {
			r.detail = "waits for a reply to " + b.Call.Request.ID
		}
	}
	r.attempt = try(attempt)
	return r
}

func restingRow(t report.Subtask) row {
	r := row{name: t.ID, state: string(t.Status), attempt: try(t.Attempts), detail: t.Reason}
	if t.Executor != nil {
		r.member = *t.Executor
	}
	switch {
	case t.Status == journal.Working:
	case t.Status.Passed():
		r.rank, r.stateStyle = over, green
	case t.Status == journal.Pending || t.Status == journal.Skipped:
		r.rank, r.stateStyle = toCome, faint
	default:
		r.rank, r.stateStyle = inTrouble, red
	}
	if len(t.WaitsFor) > 0 {
		r.detail = "waits for " + strings.Join(t.WaitsFor, ", ")
	}
	return r
}

func try(attempt int) string {
	if attempt == 0 {
		return ""
	}
	return fmt.Sprint("try ", attempt)
}

// table caps the columns of names, so that a long one cannot push the clock off the screen.
func table(all []row, c Canvas) (lines []string) {
	var name, state, member, attempt, elapsed int
	for _, r := range all {
		name, member = max(name, min(cells(r.name), c.Columns/4)), max(member, min(cells(r.member), c.Columns/5))
		state, attempt, elapsed = max(state, cells(r.state)), max(attempt, len(r.attempt)), max(elapsed, len(r.clock))
	}
	for _, r := range all {
		lines = append(lines, line(c.Columns, c.Colour,
			span{r.name, normal, name}, span{r.state, r.stateStyle, state}, span{r.member, normal, member},
			span{r.attempt, normal, attempt}, span{r.clock, r.clockStyle, elapsed}, span{text: r.detail, style: faint}))
	}
	return lines
}

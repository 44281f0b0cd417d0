package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/journal"
)

// nearby is how many lines apart two reviewers may point and still mean one place.
const nearby = 3

// Finding is all that a review's reviewers said about one place.
type Finding struct {
	File     string   `json:"file"`     // "" when it names none
	Line     int      `json:"line"`     // 0 likewise
	Blocking bool     `json:"blocking"` // for any of them
	Agreed   bool     `json:"agreed"`   // more than one of them raised it
	By       []string `json:"by"`
	Notes    []Note   `json:"notes"`
	Repro    *Repro   `json:"repro"` // of its notes: one that reproduced, or else the first
}

// Note is one reviewer's own words. None is dropped, since two at one place may mean different faults.
type Note struct {
	By       string `json:"by"`
	Blocking bool   `json:"blocking"`
	Text     string `json:"text"`
	Repro    *Repro `json:"repro"`
}

// Heading says in one line how grave the finding is, where it is and who raised it.
func (f Finding) Heading() string {
	heading := journal.Finding{Blocking: f.Blocking}.Weight()
	if f.File != "" {
		heading += " " + f.File
	}
	if f.Line > 0 {
		heading += fmt.Sprintf(":%d", f.Line)
	}
	if f.Agreed {
		return heading + " (agreed by " + strings.Join(f.By, ", ") + ")"
	}
	return heading
}

// merge adds one reviewer's findings, the closest pairs first. A reviewer never agrees with itself.
func merge(merged []Finding, raised []journal.Finding) []Finding {
	raised = slices.Clone(raised)
	for distance := range nearby + 1 {
		raised = slices.DeleteFunc(raised, func(f journal.Finding) bool {
			i := slices.IndexFunc(merged, func(m Finding) bool { return m.meets(f, distance) })
			if i >= 0 {
				merged[i].add(f)
			}
			return i >= 0
		})
	}
	for _, f := range raised {
		alone := Finding{File: f.File, Line: f.Line}
		alone.add(f)
		merged = append(merged, alone)
	}
	return merged
}

func (f Finding) meets(other journal.Finding, distance int) bool {
	switch {
	case f.File != other.File || slices.Contains(f.By, other.By):
		return false
	case f.Line == 0 || other.Line == 0:
		return strings.EqualFold(f.Notes[0].Text, other.Text)
	default:
		return max(f.Line-other.Line, other.Line-f.Line) <= distance
	}
}

func (f *Finding) add(other journal.Finding) {
	f.By = append(f.By, other.By)
	f.Notes = append(f.Notes, Note{other.By, other.Blocking, other.Text, reproOf(other.Repro)})
	if f.Repro == nil || !f.Repro.Proved && other.Repro.IsProved() {
		f.Repro = reproOf(other.Repro)
	}
	f.Blocking, f.Agreed = f.Blocking || other.Blocking, len(f.By) > 1
}

// rank puts blocking findings first, and among equals those that more reviewers raised.
func rank(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.Blocking != b.Blocking {
			if a.Blocking {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(len(b.By), len(a.By)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

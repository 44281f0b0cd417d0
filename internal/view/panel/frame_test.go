package panel

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
)

var began = time.Now()

func runOf(events ...journal.Event) *runstate.State {
	s := runstate.NewState("")
	start := journal.Event{Type: journal.Started, Start: &journal.Start{Options: journal.Options{BudgetUSD: new(5.0)}}}
	for i, e := range append([]journal.Event{start}, events...) {
		e.Seq, e.Time = i+1, began
		s.Add(e)
	}
	return s
}

func call(t journal.Type, job journal.JobID, member string) journal.Event {
	c := &journal.Call{ID: string(job) + member, Step: journal.StepExecute, Member: member, Attempt: 1}
	if t == journal.CallFinished {
		c.Usage = backend.Usage{Input: 42_000, USD: new(1.25)}
	}
	return journal.Event{Type: t, Job: job, Call: c}
}

func activity(a journal.Activity) journal.Event {
	return journal.Event{Type: journal.Active, Activity: &a}
}

// crowded has sixteen subtasks in two squads: t0 verified, t1 failed, and the last two at work.
func crowded() *runstate.State {
	p := &plan.Plan{}
	for i := range 16 {
		p.Subtasks = append(p.Subtasks, plan.Subtask{ID: fmt.Sprint("t", i), Squad: []string{"web", "api"}[i%2]})
	}
	return runOf(
		journal.Event{Type: journal.Adopted, Plan: p, Squads: []squad.Squad{{ID: "web"}, {ID: "api"}}},
		call(journal.CallStarted, "t0", "mid"), call(journal.CallFinished, "t0", "mid"),
		journal.Event{Type: journal.Settled, Job: "t0", Outcome: &journal.Outcome{Status: journal.Verified}},
		journal.Event{Type: journal.Settled, Job: "t1", Outcome: &journal.Outcome{Status: journal.Failed, Reason: "abandoned"}},
		call(journal.CallStarted, "t14", "通義"),
		activity(journal.Activity{Call: "t14通義", What: "Read \x1b[2J\n" + strings.Repeat("語", 40)}),
		activity(journal.Activity{Job: "t15", Kind: "gate", What: "go test ./..."}),
	)
}

func TestAShortTerminalKeepsWhatIsAtWork(t *testing.T) {
	got := Frame(crowded(), began.Add(65*time.Second), Canvas{Columns: 50, Rows: 6})
	want := `t14  execute  通義  try 1  1:05  Read 語語語語語…
t15  gate                  1:05  go test ./...
t1   failed                      abandoned
and 13 more: 12 pending, 1 verified
squads  web 1/8  api 0/8`
	if len(got) != 6 || strings.Join(got[:5], "\n") != want || !strings.Contains(got[5], "cost at least $1.25 of $5.00") {
		t.Errorf("the frame is\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
}

func TestAFrameFitsAnyCanvas(t *testing.T) {
	s := crowded()
	for columns := range 100 {
		for rows := range 22 {
			frame := Frame(s, began, Canvas{columns, rows, true})
			for _, text := range frame {
				if len(frame) > rows || cells(sanitize.Text(text)) > columns || strings.Contains(text, "\n") || strings.Contains(text, "[2J") {
					t.Fatalf("on %d by %d, a frame of %d rows has %q", columns, rows, len(frame), text)
				}
			}
		}
	}
}

func TestTheClockOfASlowStepIsColoured(t *testing.T) {
	s := runOf(call(journal.CallStarted, ":draft", "mid"))
	for after, want := range map[time.Duration]string{slow - time.Second: "  1:59", slow: "  \x1b[33m2:00\x1b[m"} {
		if got := Frame(s, began.Add(after), Canvas{80, 10, true})[0]; got != "draft  execute  mid  try 1"+want {
			t.Errorf("after %s the row is %q", after, got)
		}
	}
}

func TestWhatHasEndedLeavesThePanel(t *testing.T) {
	gate := activity(journal.Activity{Job: "a", Kind: "gate", What: "make"})
	for name, events := range map[string][]journal.Event{
		"a failed call":       {call(journal.CallStarted, "a", "mid"), call(journal.CallFailed, "a", "mid")},
		"a gate":              {gate, activity(journal.Activity{Job: "a"})},
		"a dead engine's all": {call(journal.CallStarted, "b", "mid"), gate, {Type: journal.Resumed}},
	} {
		if frame := Frame(runOf(events...), began, Canvas{Columns: 80, Rows: 10}); len(frame) != 1 {
			t.Errorf("%s is still there: %q", name, frame)
		}
	}
}

package show

import (
	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// News is the JSON that next prints: the run's status, with what happened and what is asked.
type News struct {
	report.Status
	Events    []newsEvent `json:"events"`
	Requests  []request   `json:"requests"`
	Withdrawn []request   `json:"withdrawn"` // closed without an answer, so their subagents are to be stopped
}

type newsEvent struct {
	Seq     int          `json:"seq"`
	Type    journal.Type `json:"type"`
	Subtask string       `json:"subtask"`
	Text    string       `json:"text"`
}

type request struct {
	ID        string       `json:"id"`
	Step      journal.Step `json:"step"`
	Subtask   string       `json:"subtask"`
	Member    string       `json:"member"`
	Method    string       `json:"method"`
	Model     string       `json:"model"`
	Mode      backend.Mode `json:"mode"`
	Channel   string       `json:"channel"`
	Dir       string       `json:"dir"`
	Brief     string       `json:"brief"`
	ReplyFile string       `json:"reply_file"`
	Attempt   int          `json:"attempt"`
}

func requestOf(e journal.Event) request {
	c := e.Call
	return request{
		ID: c.Request.ID, Step: c.Step, Subtask: e.Job.Subtask(), Attempt: c.Attempt,
		Member: c.Member, Method: c.Request.Method, Model: c.Request.Model, Mode: c.Mode, Channel: c.Channel,
		Dir: c.Dir, Brief: c.Request.Brief, ReplyFile: c.Request.ReplyFile,
	}
}

func newsOf(s *runstate.State, events []journal.Event, shown int) News {
	n := News{Status: report.StatusOf(s), Events: []newsEvent{}, Requests: []request{}, Withdrawn: []request{}}
	for _, e := range s.WithdrawnSince(shown) {
		n.Withdrawn = append(n.Withdrawn, requestOf(e))
	}
	for _, e := range events {
		if e.Text != "" {
			n.Events = append(n.Events, newsEvent{e.Seq, e.Type, e.Job.Subtask(), e.Text})
		}
	}
	if s.Status.Live() {
		for _, e := range s.Requests() {
			n.Requests = append(n.Requests, requestOf(e))
		}
	}
	return n
}

// PersonRequest returns the open request that only the user may answer.
func PersonRequest(s *runstate.State) *journal.Call {
	for _, e := range s.Requests() {
		if e.Type == journal.Asked {
			return e.Call
		}
	}
	return nil
}

package board

import (
	"fmt"
	"net/http"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

const (
	journalPoll = 40 * time.Millisecond
	longestWait = 25 * time.Second
)

type runView struct {
	Version  string        `json:"version"` // changes whenever the rest does
	Title    string        `json:"title"`
	Cost     string        `json:"cost"`
	Report   report.Report `json:"report"`
	Timeline []report.Span `json:"timeline"`
	Events   []eventView   `json:"events"`
	Requests []requestView `json:"requests"`
	Plan     *plan.Plan    `json:"plan"`
	Members  []string      `json:"members"` // who could be given a retry

	Integration journal.Status `json:"integration"`
}

type eventView struct {
	Time time.Time    `json:"time"`
	Type journal.Type `json:"type"`
	Name string       `json:"name"` // of its job
	Text string       `json:"text"`
}

type requestView struct {
	ID     string       `json:"id"`
	Step   journal.Step `json:"step"`
	Member string       `json:"member"`
	Yours  bool         `json:"yours"` // the user's to answer, and not the host session's
}

func (b *Board) read(r *http.Request) (*runstate.Reader, error) {
	dir, err := history.Find(b.config.Sources.Home, r.PathValue("run"))
	if err != nil {
		return nil, err
	}
	return engine.Read(dir)
}

// run holds the request while the run is as the page has seen it.
func (b *Board) run(r *http.Request) (runView, error) {
	reader, err := b.read(r)
	seen, deadline := r.URL.Query().Get("seen"), time.Now().Add(longestWait)
	for err == nil && version(reader.State) == seen && time.Now().Before(deadline) {
		time.Sleep(journalPoll)
		if err = r.Context().Err(); err == nil {
			err = engine.Refresh(reader)
		}
	}
	if err != nil {
		return runView{}, err
	}
	if reader.Status.Live() {
		return viewOf(reader.State), nil
	}
	return viewOf(b.config.WithCheckout(r.Context(), reader.State)), nil
}

// version has the status in it, since the death of an engine changes that without an event.
func version(s *runstate.State) string { return fmt.Sprintf("%d-%s", s.Seq(), s.Status) }

func viewOf(s *runstate.State) runView {
	r := report.Of(s)
	view := runView{
		Version: version(s), Title: r.Title(), Cost: r.Cost(), Report: r, Timeline: report.Timeline(s), Plan: s.Plan,
		Events: []eventView{}, Requests: []requestView{}, Members: []string{}, Integration: integration(s),
	}
	for _, e := range s.Events {
		if e.Text != "" {
			view.Events = append(view.Events, eventView{e.Time, e.Type, e.Job.String(), e.Text})
		}
	}
	for _, e := range s.Requests() {
		view.Requests = append(view.Requests, requestView{e.Call.Request.ID, e.Call.Step, e.Call.Member, e.Type == journal.Asked})
	}
	if s.Roster != nil {
		for _, m := range s.Roster.Members {
			if m.IsEnabled() {
				view.Members = append(view.Members, m.Name)
			}
		}
	}
	return view
}

// integration is where the merge stands. Its job is never settled: it ends in a result, or with the run.
func integration(s *runstate.State) journal.Status {
	switch job := s.Job(journal.Integration); {
	case s.Result != nil && s.Result.Doubt != "":
		return journal.Unverified
	case s.Result != nil:
		return journal.Done
	case job.Status == journal.Pending:
		return journal.Pending
	case s.Status.Live():
		return journal.Working
	default:
		return s.Status
	}
}

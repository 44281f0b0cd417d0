package board

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/report"
)

const (
	journalPoll = 40 * time.Millisecond
	outsidePoll = 2 * time.Second // of the user's files and roster, which change without an event
	longestWait = 25 * time.Second
)

type runView struct {
	Version  string        `json:"version"` // changes whenever the rest does
	Title    string        `json:"title"`
	Kind     string        `json:"kind"`
	Cost     string        `json:"cost"`
	Report   report.Report `json:"report"`
	Timeline []report.Span `json:"timeline"`
	Events   []eventView   `json:"events"`
	Requests []requestView `json:"requests"`
	Plan     *plan.Plan    `json:"plan"`
	Members  []string      `json:"members"` // who could be given a retry
	Hints    []hint        `json:"hints"`
	Remarks  []string      `json:"remarks"`  // how far a pipeline's or a review's work was checked
	Proposal *proposalView `json:"proposal"` // while a plan waits for the user

	Integration journal.Status `json:"integration"`
	Evidence    evidenceView   `json:"evidence"`
	NoApply     bool           `json:"no_apply"` // it was asked to leave the user's files alone

	Saves []journal.JobID `json:"saves"` // an entry for each time that a job's files, or the result, were recorded
}

type eventView struct {
	Seq  int          `json:"seq"`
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
	Text   string       `json:"text"`  // what a stage asks before it runs
}

func requestOf(e journal.Event) requestView {
	request := requestView{ID: e.Call.Request.ID, Step: e.Call.Step, Member: e.Call.Member, Yours: e.Type == journal.Asked}
	if request.Step == journal.StepConfirm {
		brief, _ := os.ReadFile(e.Call.Request.Brief) // the buttons work without it
		request.Text = sanitize.Text(string(brief))
	}
	return request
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
	for deadline := time.Now().Add(longestWait); err == nil; {
		state, team := reader.State, reader.Roster // an engine keeps to the roster that it began with
		if !state.Status.Live() {
			state, team = b.config.Today(r.Context(), state)
		}
		members := enabled(team)
		if version(state, members) != r.URL.Query().Get("seen") || time.Now().After(deadline) {
			return viewOf(state, members), nil
		}
		err = awaitNews(r.Context(), reader)
	}
	return runView{}, err
}

// awaitNews returns when the journal or the run's status has changed, or it is time to look outside again.
func awaitNews(ctx context.Context, reader *runstate.Reader) error {
	seq, status, deadline := reader.Seq(), reader.Status, time.Now().Add(outsidePoll)
	for reader.Seq() == seq && reader.Status == status && time.Now().Before(deadline) {
		time.Sleep(journalPoll)
		if err := cmp.Or(ctx.Err(), engine.Refresh(reader)); err != nil {
			return err
		}
	}
	return nil
}

// version has the status in it, since the death of an engine changes that without an event.
func version(s *runstate.State, members []string) string {
	outside := engine.Digest(fmt.Sprint(s.IsApplied(), s.AppliedPart(), s.Commit, members))
	return fmt.Sprintf("%d-%s-%s", s.Seq(), s.Status, outside)
}

func enabled(team *roster.Roster) []string {
	names := []string{}
	for _, m := range cmp.Or(team, &roster.Roster{}).Members {
		if m.IsEnabled() {
			names = append(names, m.Name)
		}
	}
	return names
}

func viewOf(s *runstate.State, members []string) runView {
	r := report.Of(s)
	view := runView{
		Version: version(s, members), Title: r.Title(), Cost: r.Cost(), Report: r, Timeline: report.Timeline(s),
		Plan: s.Plan, Members: members, Hints: hintsOf(s), Proposal: proposalOf(s), Integration: integration(s),
		Events: []eventView{}, Requests: []requestView{}, Remarks: []string{}, Evidence: evidenceOf(r),
		Kind: kindOf(s), NoApply: s.Start.Options.NoApply || s.Start.Options.ToBranch != "",
		Saves: savesOf(s),
	}
	for _, e := range s.Events {
		if e.Text != "" {
			view.Events = append(view.Events, eventView{e.Seq, e.Time, e.Type, e.Job.String(), e.Text})
		}
	}
	for _, e := range s.Requests() {
		view.Requests = append(view.Requests, requestOf(e))
	}
	if r.Pipeline != nil {
		view.Remarks = r.Remarks()
	}
	if r.Review != nil {
		view.Remarks = append(view.Remarks, engine.Distinct(r.Coverage(), r.Absences)...)
	}
	return view
}

// savesOf tells the page when to load a diff again. The end of a call cannot, since its files are saved later.
func savesOf(s *runstate.State) []journal.JobID {
	saves := []journal.JobID{}
	for _, e := range s.Events {
		if e.Work != nil || e.Result != nil {
			saves = append(saves, e.Job)
		}
	}
	return saves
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

package report

import (
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// Report is who did what in a run, what each check caught, and what it cost.
type Report struct {
	Status
	Summary   string          `json:"summary"`
	Audit     []string        `json:"audit"` // each verdict and what it changed, in order
	Responses []plan.Response `json:"audit_response"`
	Catches   []Catch         `json:"caught"`
	Decisions []string        `json:"decisions"` // overrides, escalations, takeovers, tickets and the fence
	Steering  []string        `json:"steering"`  // what the user asked along the way
	Checks    []string        `json:"checks"`    // on the merged result
	Fallbacks []string        `json:"fallbacks"`
	Warnings  []string        `json:"warnings"`
	Members   []Member        `json:"members"`
	Log       []Call          `json:"call_log"`
	Pieces    []Piece         `json:"-"`
	Tried     *Tried          `json:"-"`
	Caveats   []string        `json:"-"`
	Public    bool            `json:"-"` // it is read where the run and the user's files are not
}

// Catch is a defect, credited to whoever found it.
type Catch struct {
	Where  string `json:"where"`
	ID     string `json:"id"` // "" for a gate's
	By     string `json:"by"` // a member, "gate" or "engine"
	Weight string `json:"weight"`
	Text   string `json:"text"`
	State  string `json:"state"`
	Why    string `json:"reason"`
	Repro  *Repro `json:"repro"`

	Ending string `json:"-"` // of a gate's: Text without the path of the output
	Log    string `json:"-"` // of a gate's: that output, in the run's folder

	job journal.JobID // set for a judge's finding
}

// Of returns the run's report.
func Of(s *runstate.State) Report {
	r := Report{
		Status: StatusOf(s), Tried: triedOf(s), Members: members(s), Log: callLog(s), Responses: []plan.Response{}, Catches: []Catch{},
		Audit: []string{}, Decisions: []string{}, Steering: []string{}, Checks: []string{}, Fallbacks: []string{}, Warnings: []string{},
	}
	if s.Plan != nil {
		r.Summary, r.Pieces, r.Caveats = s.Plan.Summary, pieces(s, r.Subtasks), caveats(s)
	}
	var jobs []journal.JobID
	for _, e := range s.Events {
		if e.Job != "" && !slices.Contains(jobs, e.Job) {
			jobs = append(jobs, e.Job)
		}
		if e.Type == journal.Planned {
			r.Responses = append(r.Responses, e.Plan.AuditResponse...)
		}
		if section := r.sectionFor(e); section != nil && e.Text != "" {
			text := e.Text
			if v := e.Verdict; v != nil { // its findings are among the catches
				text = strings.Join(append([]string{ledger.Headline(v)}, ledger.Advice(v)...), "\n")
			}
			if e.Type == journal.Ticketed && s.IsFixed(s.TicketWith(e.Ticket.ID)) {
				text += " (fixed since)"
			}
			if section == &r.Checks && e.Type == journal.Gated && len(r.Checks) > 0 && r.Checks[len(r.Checks)-1] == text {
				continue
			}
			if e.Job != "" && section != &r.Audit && section != &r.Checks {
				text = e.Job.String() + ": " + text
			}
			*section = append(*section, text)
		}
	}
	for _, id := range jobs {
		r.Catches = append(r.Catches, catches(s, id)...)
	}
	return r
}

// sectionFor says where the report tells of an event, if anywhere.
func (r *Report) sectionFor(e journal.Event) *[]string {
	switch {
	case e.Type == journal.FellBack || e.Type == journal.CallFailed || e.Type == journal.Unreadable:
		return &r.Fallbacks
	case e.Type == journal.Warned, e.Type == journal.Detected, e.Job == journal.Baseline && e.Type == journal.Gated && e.Gate.Colour != journal.Green:
		return &r.Warnings
	case e.Steer != nil && e.Type != journal.Wished, e.Type == journal.Delivered && e.Delivery != nil && e.Delivery.Part != "":
		return &r.Steering
	case e.Job == journal.Planning && e.Type != journal.CallStarted && e.Type != journal.Asked:
		return &r.Audit
	case e.Type == journal.Ticketed, e.Type == journal.Saved, e.Type == journal.SetAside, e.Type == journal.Judged && e.Verdict.Step == journal.StepDecide,
		e.Type == journal.Tried && e.Turn.Member != "":
		return &r.Decisions
	case e.Job == journal.Applying && (e.Type == journal.Opened || e.Type == journal.Settled):
		return &r.Decisions
	case e.Job == journal.Integration && slices.Contains([]journal.Type{journal.Opened, journal.Gated, journal.Tested, journal.Judged, journal.CallFinished}, e.Type):
		return &r.Checks
	default:
		return nil
	}
}

func catches(s *runstate.State, id journal.JobID) []Catch {
	job := s.Job(id)
	var all []Catch
	for i, gate := range job.Gates {
		for _, check := range gate.Checks {
			if red := check.Flaked; red != nil {
				flaky := gateCatch(s, id, *red, red.String()+", and then passed")
				flaky.Weight, flaky.State = "flag", "flaky"
				if !slices.Contains(all, flaky) { // a green check is carried over to later gates on its tree
					all = append(all, flaky)
				}
			}
		}
		if gate.Colour != journal.Red {
			continue
		}
		check, state := gate.LastCheck(), journal.Open
		mends := func(later journal.Gate) bool {
			return later.Colour == journal.Green || slices.Contains(later.Commands(journal.Green), check.Command)
		}
		// A squad's acceptance may have been proved on the whole in the end.
		if slices.ContainsFunc(job.Gates[i:], mends) || id.Squad() != "" && s.IsFixed(journal.Ticket{From: id, Command: check.Command}) {
			state = journal.Fixed
		}
		red := gateCatch(s, id, check, check.String())
		red.Weight, red.State = "blocking", string(state)
		if !slices.Contains(all, red) { // it is carried over when a fix changes nothing
			all = append(all, red)
		}
	}
	for _, f := range job.Raised {
		// A subtask lists the flags on its latest work itself.
		current := slices.ContainsFunc(job.Flags, func(now journal.Flag) bool { return now.ID == f.ID })
		if f.Ruling != "" && (!current || id.Subtask() != string(id)) {
			state := string(f.Ruling)
			if !current {
				state = string(journal.Fixed)
			}
			all = append(all, Catch{Where: id.String(), ID: f.ID, By: "engine", Weight: "flag", Text: f.Kind + ": " + f.Detail, State: state, Why: f.Why})
		}
	}
	for _, f := range job.Findings {
		all = append(all, Catch{
			Where: id.String(), ID: f.ID, By: f.By, Weight: f.Weight(), Text: f.Text, State: string(f.State), Why: f.Why,
			Repro: reproOf(f.Repro), job: id,
		})
	}
	return all
}

func gateCatch(s *runstate.State, id journal.JobID, check journal.Check, ending string) Catch {
	text := fmt.Sprintf("%s (output: %s)", ending, checkOf(s, check).Log)
	return Catch{Where: id.String(), By: "gate", Text: text, Ending: ending, Log: check.Log}
}

// Effort says what the run took: its cost or, where that is unknown, each member's calls and time.
func (r Report) Effort() string {
	text := render.Count(r.Calls, "call") + ", " + render.Seconds(r.Seconds)
	if r.CostUSD != nil {
		return text + ", cost " + r.Cost()
	}
	var shares []string
	for _, m := range r.Members {
		shares = append(shares, fmt.Sprintf("%s %s in %s", m.Name, render.Count(m.Calls, "call"), render.Seconds(m.Seconds)))
	}
	return text + ", cost unknown (" + strings.Join(shares, ", ") + ")"
}

// Title is the line that says what the task is.
func (s Status) Title() string { return sanitize.Line(render.Title(s.Task), 100) }

// Markdown returns the run's REPORT.md.
func Markdown(s *runstate.State) (string, error) {
	text, err := render.Text("REPORT", Of(s))
	return sanitize.Text(text), err
}

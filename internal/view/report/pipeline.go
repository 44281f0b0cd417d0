package report

import (
	"fmt"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// Pipeline is how far a pipeline has come. Its keys stand beside those of a Status.
type Pipeline struct {
	Name      string   `json:"pipeline"`
	Stages    []Stage  `json:"stages"`
	Reviewed  Reviewed `json:"review"`
	Objection *string  `json:"last_review"`          // the review that did not pass
	Outdated  bool     `json:"changed_after_review"` // a later stage changed files
}

// Reviewed is how a pipeline's reviews came out, taken together.
type Reviewed string

// The outcomes.
const (
	NotReviewed Reviewed = "not_reviewed"
	Passed      Reviewed = "passed"
	NotPassed   Reviewed = "not_passed"
)

// Stage is one stage in a Status, over all its rounds.
type Stage struct {
	Number  int            `json:"number"`
	Role    string         `json:"role"`
	Member  *string        `json:"member"`
	Mode    backend.Mode   `json:"mode"`
	Lowered bool           `json:"lowered"`
	Status  journal.Status `json:"status"`
	Rounds  int            `json:"rounds"`
	Seconds float64        `json:"seconds"`
	Channel *string        `json:"channel"`
	Verdict *string        `json:"verdict"`
	Reason  string         `json:"reason"`
}

// pipelineOf returns the run's stages, or nil for a run of another kind.
func pipelineOf(s *runstate.State) *Pipeline {
	chain := s.Pipeline()
	if chain == nil {
		return nil
	}
	p, unheard := &Pipeline{Name: chain.Name, Reviewed: NotReviewed}, false
	for i, link := range chain.Links {
		stage := stageOf(s, chain, i)
		if review := s.Last(chain.Job(i), journal.Judged); review.Verdict != nil {
			head := s.Job(journal.Integration).Head
			stage.Verdict, p.Outdated = &review.Verdict.Word, head.Tree != "" && head.Tree != review.Verdict.On.Tree
			if review.Verdict.Word != "pass" {
				p.Reviewed, p.Objection = NotPassed, &review.Call.Reply
			} else if p.Reviewed == NotReviewed {
				p.Reviewed = Passed
			}
		} else if link.Review != nil {
			unheard = true
		}
		p.Stages = append(p.Stages, stage)
	}
	if unheard && p.Reviewed == Passed {
		p.Reviewed = NotReviewed
	}
	return p
}

func stageOf(s *runstate.State, chain *journal.Pipeline, i int) Stage {
	link, id := chain.Links[i], chain.Job(i)
	job := s.Job(id)
	stage := Stage{Number: i + 1, Role: link.Role, Mode: backend.Consult, Lowered: link.Lowered, Status: job.Status, Reason: job.Reason}
	if link.Works {
		stage.Mode = backend.Worker
	}
	if job.Status == journal.Working && !s.Status.Live() {
		stage.Status = journal.Pending
	}
	for _, e := range s.Events {
		switch {
		case e.Job != id:
		case e.Type == journal.CallStarted:
			stage.Member, stage.Channel = &e.Call.Member, &e.Call.Channel
		case e.Type == journal.CallFinished, e.Type == journal.CallFailed:
			stage.Seconds += e.Call.Seconds
		case e.Type == journal.Settled && e.Outcome.Status == journal.Done:
			stage.Rounds++
		}
	}
	return stage
}

// Remarks say, a line each, how far the result was checked and which stages had less authority than they ask for.
func (p *Pipeline) Remarks() []string {
	review := map[Reviewed]string{NotReviewed: "not reviewed", Passed: "the review passed", NotPassed: "the review did not pass"}[p.Reviewed]
	if p.Outdated {
		review += "; files were changed after it"
	}
	var lowered []string
	for _, stage := range p.Stages {
		if stage.Lowered {
			lowered = append(lowered, fmt.Sprintf("%s (stage %d)", stage.Role, stage.Number))
		}
	}
	if len(lowered) == 0 {
		return []string{review}
	}
	return []string{review, "lowered to consult: " + strings.Join(lowered, ", ")}
}

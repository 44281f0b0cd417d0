package pipeline

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

// retry is the user's request to go on from the work that a red gate has refused.
type retry struct {
	stage  int // the first that is played again
	note   string
	reason string // why the run had failed
	gate   *journal.Gate
}

// retriesOf lists the run's retries in order.
func retriesOf(s *runstate.State) (all []retry) {
	chain := s.Pipeline()
	var next retry
	for _, e := range s.Events {
		switch {
		case e.Type == journal.Gated && e.Job == journal.Integration:
			next.gate = e.Gate
		case e.Type == journal.Ended:
			next.reason = e.Outcome.Reason
		case e.Type == journal.Reopened:
			// A crash may have kept an earlier retry of this same refusal from beginning. This one takes its place.
			all = slices.DeleteFunc(all, func(earlier retry) bool { return earlier.gate == next.gate })
			next.stage, next.note = findWorker(chain, string(e.Job)), e.Steer.Text
			all = append(all, next)
		}
	}
	return all
}

// steer records a retry. A pipeline has no plan, so it takes no other message.
func steer(_ context.Context, p workflow.Parts, m engine.Message) ([]journal.JobID, error) {
	s, run := p.Run.State(), p.Run.Run
	chain := s.Pipeline()
	switch {
	case m.Kind != task.Retry:
		return nil, fail.Usage("run %s is a pipeline, which has no plan to steer", run)
	case !isRefused(s):
		return nil, fail.Usage("run %s is a pipeline, which can be retried only when it has ended at a red gate", run).
			Offer(fail.Status.On(run), "see where it stands")
	case m.Mine || m.Member != "":
		return nil, fail.Usage("the retry of a pipeline cannot go with --mine or --member").With(retryHint(run, chain))
	}
	stage := findWorker(chain, m.Subtask)
	if stage < 0 {
		return nil, fail.Usage("run %s has no stage %q that changes files", run, m.Subtask).With(retryHint(run, chain))
	}
	job := chain.Job(stage)
	text := strings.TrimSuffix("retried by the user: "+sanitize.Line(m.Text, 500), ": ")
	reopened := journal.Event{Type: journal.Reopened, Job: job, Steer: &journal.Steer{Text: m.Text}, Text: text}
	_, err := p.Run.Append(reopened)
	return []journal.JobID{job}, err
}

// isRefused reports whether the run has failed because its work did not pass the check.
// Only runner.refuse opens a pipeline's integration job.
func isRefused(s *runstate.State) bool {
	return s.Status == journal.Failed && s.Last(journal.Integration, journal.Opened).Seq > 0
}

// findWorker returns the index of the first stage that changes files and that has this role or job, or -1.
func findWorker(chain *journal.Pipeline, name string) int {
	for i, link := range chain.Links {
		if link.Works && (link.Role == name || string(chain.Job(i)) == name) {
			return i
		}
	}
	return -1
}

// retryHint names the stage by its role, unless an earlier one has that role too.
func retryHint(run string, chain *journal.Pipeline) fail.Hint {
	stage := mender(chain.Links)
	action := fail.Action{Verb: fail.Retry, Run: run, Subtask: chain.Links[stage].Role}
	if findWorker(chain, action.Subtask) != stage {
		action.Subtask = string(chain.Job(stage))
	}
	return action.Optionally("[--note TEXT]").Hint("to have that work mended")
}

// mender returns the stage that should mend a red gate: the first worker of the last loop that has one, so that the
// fix is reviewed, or else the last worker. The chain must have a worker.
func mender(links []roster.Link) (stage int) {
	works := func(link roster.Link) bool { return link.Works }
	for i, link := range slices.Backward(links) {
		if link.Review == nil {
			continue
		}
		from := i - link.Review.Back
		if first := slices.IndexFunc(links[from:i], works); first >= 0 {
			return from + first
		}
	}
	for i, link := range links {
		if link.Works {
			stage = i
		}
	}
	return stage
}

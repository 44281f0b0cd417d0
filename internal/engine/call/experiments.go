package call

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/journal"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// mostRepeated is how many of a job's earlier experiments are run again on its new work.
const mostRepeated = 16

// inquiry holds the experiments for one verdict: scripts that a judge has run on the old code and on the new.
type inquiry struct {
	// lab is nil if this judge cannot have experiments.
	lab  *check.Lab
	step journal.Step
	// most is the largest number of rounds of experiments that the judge may have. It is 0 without a lab.
	most int

	earlier  []journal.Experiment // every outcome in the earlier verdicts on this job
	repeated []journal.Experiment // their scripts, on the work that is now judged
	rounds   []journal.Round
}

// repeatEarlier is the step that runs the experiments of the job's earlier verdicts on its present work. Running
// them also recreates any files that they wrote, which later scripts may use.
func (q *inquiry) repeatEarlier(ctx context.Context, s engine.Scope, name string) error {
	if q.lab == nil {
		return nil
	}
	q.earlier = engine.Look(s.Log, func(state *runstate.State) []journal.Experiment {
		return earlierExperiments(state.Events, s.Job, q.step, s.Key(name))
	})
	scripts := scriptsToRepeat(q.earlier)
	if len(scripts) == 0 {
		return nil
	}
	var err error
	q.repeated, err = engine.Step[[]journal.Experiment]{
		Name: name + "-repeated",
		Do: func(engine.Scope) (journal.Event, error) {
			return q.try(ctx, journal.Round{Step: q.step}, scripts)
		},
		Result: func(event journal.Event) []journal.Experiment { return event.Round.Experiments },
	}.Take(s)
	return err
}

// earlierExperiments lists all that the job's judges have tried in this step, but for the verdict with this key.
func earlierExperiments(events []journal.Event, job journal.JobID, step journal.Step, key string) []journal.Experiment {
	var all []journal.Experiment
	for _, event := range events {
		if event.Round != nil && event.Job == job && event.Round.Step == step && !strings.HasPrefix(event.Key, key) {
			all = append(all, event.Round.Experiments...)
		}
	}
	return all
}

// scriptsToRepeat lists each script once. One that was last cut off is left out, since it would only be cut off again.
func scriptsToRepeat(earlier []journal.Experiment) (scripts []string) {
	isWhole := map[string]bool{}
	for _, e := range earlier {
		if _, listed := isWhole[e.Script]; !listed {
			scripts = append(scripts, e.Script)
		}
		isWhole[e.Script] = e.IsWhole()
	}
	scripts = slices.DeleteFunc(scripts, func(script string) bool { return !isWhole[script] })
	return scripts[max(0, len(scripts)-mostRepeated):]
}

// hasChanged reports whether the script has ever come out otherwise than now. Its last outcome alone cannot tell,
// since that may have been shown to another judge, or to nobody.
func hasChanged(now journal.Experiment, earlier []journal.Experiment) bool {
	return slices.ContainsFunc(earlier, func(before journal.Experiment) bool {
		return before.Script == now.Script && before.Digest != now.Digest
	})
}

// scriptsOf takes the error from reading a judge's reply. If the reply asks for experiments instead of giving a
// verdict, it returns their scripts. If those cannot be run, it returns an *Unclear that tells the judge why.
func (q *inquiry) scriptsOf(unread error) ([]string, error) {
	asked, isRequest := errors.AsType[*verdict.Experiments](unread)
	switch {
	case !isRequest:
		return nil, unread
	case q.left() == 0:
		return nil, &Unclear{Why: fmt.Errorf("no further experiment can be run, and %w", asked)}
	case len(asked.Scripts) > check.ScriptsPerRound:
		const tooMany = "it has %d scripts, and one answer may have %d; send them again as fewer, or give your verdict"
		return nil, &Unclear{Why: fmt.Errorf(tooMany, len(asked.Scripts), check.ScriptsPerRound)}
	}
	return asked.Scripts, nil
}

// answer runs the scripts that a reply asked for.
func (q *inquiry) answer(ctx context.Context, reply journal.Call, asked []string) (journal.Event, error) {
	var scripts []string
	for _, script := range asked {
		scripts = append(scripts, verdict.ForCopy(script, reply.Dir))
	}
	ranBefore := slices.ContainsFunc(q.repeated, journal.Experiment.IsWhole) || slices.ContainsFunc(q.rounds, ranAny)
	return q.try(ctx, journal.Round{Step: q.step, Member: reply.Member, FilesLost: ranBefore && !q.lab.IsUsed()}, scripts)
}

func ranAny(round journal.Round) bool {
	return slices.ContainsFunc(round.Experiments, journal.Experiment.IsWhole)
}

func (q *inquiry) try(ctx context.Context, round journal.Round, scripts []string) (event journal.Event, err error) {
	round.Experiments, err = q.lab.Try(ctx, scripts)
	return journal.Event{Type: journal.Experimented, Round: &round, Text: describeRound(round)}, err
}

func describeRound(round journal.Round) string {
	differing := 0
	for _, e := range round.Experiments {
		if e.Differs {
			differing++
		}
	}
	what := render.Count(len(round.Experiments), "earlier experiment") + " ran again"
	if round.Member != "" {
		what = round.Member + " ran " + render.Count(len(round.Experiments), "experiment")
	}
	return fmt.Sprintf("%s: %s; the old and the new code differ in %d", round.Step, what, differing)
}

// labNotes is what a brief says of the experiments.
type labNotes struct {
	Repeated []journal.Experiment
	// Unchanged counts the earlier experiments that are not shown, because the judge has already seen the same
	// result.
	Unchanged int
	Rounds    []numberedRound
	// Known says that the judge has just sent these scripts, so the brief does not quote them.
	Known bool
	// Left is the number of rounds of experiments that the judge may still have.
	Left int
}

type numberedRound struct {
	journal.Round
	Number int
}

func (q *inquiry) numbered() (all []numberedRound) {
	for i, round := range q.rounds {
		all = append(all, numberedRound{round, i + 1})
	}
	return all
}

// latest returns the text that gives a judge the results of its last round of experiments.
func (q *inquiry) latest() (string, error) {
	return render.Text("experiments", labNotes{Rounds: q.numbered()[len(q.rounds)-1:], Known: true, Left: q.left()})
}

// soFar returns the text that describes all experiments so far, to be appended to a full brief, or "" if there were
// none. remembers says that the judge still has its earlier conversation.
func (q *inquiry) soFar(remembers bool) (string, error) {
	if len(q.repeated)+len(q.rounds) == 0 {
		return "", nil
	}
	notes := labNotes{Rounds: q.numbered(), Left: q.left()}
	for _, now := range q.repeated {
		if remembers && !hasChanged(now, q.earlier) {
			notes.Unchanged++
		} else {
			notes.Repeated = append(notes.Repeated, now)
		}
	}
	text, err := render.Text("experiments", notes)
	return "\n" + text, err
}

func (q *inquiry) left() int {
	return max(0, q.most-len(q.rounds))
}

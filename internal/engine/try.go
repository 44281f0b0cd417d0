package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/render"
	"agent-team/internal/roster"
)

// try gives the call to one member. It returns the finished event for the step
// to record, or the member's failure, which it has recorded, or the engine's own error.
func (s Scope) try(ctx context.Context, id string, c Call, pick roster.Pick) (journal.Event, *backend.Error, error) {
	r, member := s.Run, pick.Member
	done, err := r.bench.turn(ctx, member)
	if err != nil {
		return journal.Event{}, nil, err
	}
	defer done()
	if why := r.bench.why(member); why != "" && member.MaxParallel > 0 && !member.Subagent() {
		return journal.Event{}, &backend.Error{Class: benchedMeanwhile, Message: why}, nil
	}
	call, text, err := s.start(ctx, id, c, pick)
	if err != nil {
		return journal.Event{}, nil, err
	}
	before, began := c.Space.at, time.Now()
	c.Space.touch()
	if !call.Confined {
		defer r.watchCall(ctx, member.Name)()
	}
	if c.Mode == backend.Worker {
		defer r.turns.working()()
	}
	reply, err := r.ask(ctx, s.Job, member, call, c, text)
	call.Usage, call.Seconds = reply.Usage, time.Since(began).Seconds()
	if err == nil || reply.Usage.Tokens() > 0 {
		call.Usage, _ = r.price(member, reply.Usage) // a journal that cannot take the warning fails the next append too
	}
	if err == nil {
		call.Reply = reply.Text
		finished := journal.Event{Type: journal.CallFinished, Call: &call}
		if c.Mode == backend.Worker {
			finished.Text = fmt.Sprintf("%s finished in %s", member.Name, render.Seconds(call.Seconds))
		}
		return finished, nil, nil
	}

	failure := asFailure(err)
	if ctx.Err() != nil && call.Request != nil && failure.Class != journal.Declined {
		return journal.Event{}, nil, context.Cause(ctx) // it stays open, since a subagent may still be at it
	} else if ctx.Err() != nil {
		failure = &backend.Error{Class: backend.Interrupted, Message: "interrupted"}
	}
	call.Class, call.Error = failure.Class, failure.Message
	if c.Mode == backend.Worker {
		// Partial work is kept, and stays in the worktree for whoever goes on.
		after, err := c.Space.save(context.WithoutCancel(ctx), c.Place.Files, "Partial work of "+member.Name)
		if err != nil {
			return journal.Event{}, nil, err
		}
		call.Untouched = after.Tree == c.Place.Files.Tree
		call.Idle = call.Untouched || after.Tree == before.Tree
	}
	failed := journal.Event{Type: journal.CallFailed, Job: s.Job, Call: &call}
	if ctx.Err() == nil {
		failed.Text = fmt.Sprintf("%s: %s %s: %s", c.Step, member.Name, describe(failure), plain.Line(failure.Message, 300))
	}
	if _, err = r.Append(failed); err == nil {
		err = context.Cause(ctx)
	}
	return journal.Event{}, failure, err
}

// start readies the worktree and the brief, and records that the call has begun.
func (s Scope) start(ctx context.Context, id string, c Call, pick roster.Pick) (journal.Call, wording, error) {
	r, member := s.Run, pick.Member
	earlier, again := r.unfinished(id)
	goesOn := again && c.Mode == backend.Worker
	if err := unlessBroken(c.Space.enter(ctx, c.Place, goesOn)); err != nil {
		return earlier, wording{}, err
	}
	if call, open := r.openRequest(id); open && call.Member == member.Name {
		return call, wording{}, nil
	}
	call := journal.Call{
		ID: id, Step: c.Step, Attempt: earlier.Attempt, Member: member.Name, Tier: pick.Tier, Mode: c.Mode,
		Channel: s.channel(c, member.Name), Dir: c.Space.Dir,
	}
	text, err := r.compose(c, call, goesOn && !earlier.Untouched, earlier)
	var guidance []string
	if err == nil && r.hosted(member, call) {
		call.Request = &journal.Request{Method: member.Invoke.Method, Model: member.ModelArg()}
		text.news = text.whole // the host may have forgotten, and its subagent may be a new one
		guidance, err = r.guidance(ctx, c)
	}
	if err == nil {
		call.Confined = r.confines(member, call)
		err = r.record(s.Job, &call, text.news, guidance)
	}
	return call, text, err
}

// channel names the member's conversation about this job. Rework shares the executor's.
func (s Scope) channel(c Call, member string) string {
	job := s.Job.String()
	if s.Job.Subtask() == "" {
		job = ""
	}
	words := strings.Fields(strings.Join([]string{s.Run.Run, string(c.Step), job, c.Topic}, " "))
	safe := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) || r == '-' || r == '_' {
			return r
		}
		return -1
	}, member)
	if safe != member {
		safe += digest(member)
	}
	return strings.Join(append(words, safe), ".")
}

// wording is a brief in its two forms. They are the same on a new channel.
type wording struct {
	news  string // for a member that remembers the channel
	whole string
}

func (r *Run) compose(c Call, call journal.Call, goesOn bool, earlier journal.Call) (wording, error) {
	whole, err := c.Brief(call.Member, false)
	if err != nil {
		return wording{}, err
	}
	text := wording{whole.Text, whole.Text}
	if err := c.Space.hand(whole.Files); err != nil {
		return text, err
	}
	if Look(r, func(s *journal.State) bool { return s.Spoken(call.Channel) }) {
		news, err := c.Brief(call.Member, true)
		if err == nil {
			text.news, err = news.Text, c.Space.hand(news.Files)
		}
		if err != nil {
			return text, err
		}
	}
	var handover string
	if goesOn {
		handover, err = render.Text("handover", struct{ Other bool }{earlier.Member != call.Member})
	}
	return wording{asPrompt(text.news + handover), asPrompt(text.whole + handover)}, err
}

// asPrompt makes text that quotes a repository fit for an argument or a JSON request.
func asPrompt(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// record checks the limits and records the start in one move, so that parallel calls cannot overshoot them.
func (r *Run) record(job journal.JobID, call *journal.Call, brief string, guidance []string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.withinLimits(); err != nil {
		return err
	}
	if call.Attempt == 0 {
		call.Attempt = r.state.Attempts(job, call.Step) + 1
	}
	call.Brief = filepath.Join("briefs", fmt.Sprintf("%03d-%s.md", r.state.Calls+1, call.Step))
	if err := r.WriteFile(call.Brief, brief); err != nil {
		return err
	}
	text := fmt.Sprintf("%s: %s started", call.Step, call.Member)
	if call.Request != nil {
		if err := r.post(call.Request, hostedBrief{r.Run, filepath.Base(call.Dir), call, guidance, brief}.text); err != nil {
			return err
		}
		text = fmt.Sprintf("%s: waiting for %s in the host session (request %s)", call.Step, call.Member, call.Request.ID)
	}
	_, err := r.appendLocked(journal.Event{Type: journal.CallStarted, Job: job, Call: new(*call), Text: text})
	return err
}

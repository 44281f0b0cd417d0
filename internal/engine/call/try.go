package call

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// try gives the call to one member. It returns the finished event for the step
// to record, or the member's failure, which it has recorded, or the engine's own error.
func (cr *Caller) try(ctx context.Context, s engine.Scope, id string, c Call, pick roster.Pick) (journal.Event, *backend.Error, error) {
	member := pick.Member
	done, err := cr.bench.turn(ctx, member)
	if err != nil {
		return journal.Event{}, nil, err
	}
	defer done()
	if why := cr.bench.Why(member); why != "" && member.MaxParallel > 0 && !member.Subagent() {
		return journal.Event{}, &backend.Error{Class: benchedMeanwhile, Message: why}, nil
	}
	if earlier, _ := cr.unfinished(id); earlier.Vanished {
		c.afresh = true // the member would take its earlier edits for done
	}
	call, text, err := cr.begin(ctx, s, id, c, pick)
	if err != nil {
		return journal.Event{}, nil, err
	}
	folder, err := c.Space.Watch()
	if err != nil {
		return journal.Event{}, nil, err
	}
	defer folder.Close()
	before, began := c.Space.At(), time.Now()
	c.Space.Touch()
	if !call.Confined {
		defer cr.checkout.Watch(ctx, member.Name)()
	}
	if c.Mode == backend.Worker {
		defer cr.trees.Working()()
	}
	reply, err := cr.ask(ctx, s.Job, member, call, c, text)
	reply.Text = cr.log.Secrets.Mask(reply.Text)
	call.Usage, call.Seconds = reply.Usage, time.Since(began).Seconds()
	if err == nil || reply.Usage.Tokens() > 0 {
		call.Usage, _ = cr.price(member, reply.Usage) // a journal that cannot take the warning fails the next append too
	}
	call.Model = sanitize.Line(reply.Model, 200)
	cr.reported.add(member.Name, call.Model)
	if err == nil {
		call.Reply, err = reply.Text, cr.checkIndependent(pick)
	}
	call.Vanished = folder.Vanished()
	if call.Vanished {
		if err := c.Space.StartOver(context.WithoutCancel(ctx), c.Place); err != nil {
			return journal.Event{}, nil, err
		}
		call.Reply, err = reply.Text, withoutFolder(err)
	}
	if err == nil {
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
	failure.Message = cr.log.Secrets.Mask(failure.Message) // before it is shortened, which could leave half of one
	call.Class, call.Error = failure.Class, failure.Message
	switch {
	case c.Mode != backend.Worker:
	case call.Vanished: // with all that the member wrote
		call.Idle, call.Untouched = true, before.Tree == c.Place.Files.Tree
	default:
		// Partial work is kept, and stays in the worktree for whoever goes on.
		after, err := c.Space.Snapshot(context.WithoutCancel(ctx), c.Place.Files, "Partial work of "+member.Name)
		if err != nil {
			return journal.Event{}, nil, err
		}
		call.Untouched = after.Tree == c.Place.Files.Tree
		call.Idle = call.Untouched || after.Tree == before.Tree
	}
	failed := journal.Event{Type: journal.CallFailed, Job: s.Job, Call: &call}
	if ctx.Err() == nil {
		failed.Text = fmt.Sprintf("%s: %s %s: %s", c.Step, member.Name, describe(failure), sanitize.Line(failure.Message, 300))
	}
	if _, err = cr.log.Append(failed); err == nil {
		err = context.Cause(ctx)
	}
	return journal.Event{}, failure, err
}

// withoutFolder is the failure of a call whose folder vanished. The member may have read no file, and has left none.
// A failure with a cause of its own, such as a limit, stays as it is.
func withoutFolder(err error) error {
	if err != nil && asFailure(err).Class != backend.Failed {
		return err
	}
	return &backend.Error{Class: backend.Failed, Message: "its folder vanished during the call"}
}

// begin readies the worktree and the brief, and records that the call has begun.
func (cr *Caller) begin(ctx context.Context, s engine.Scope, id string, c Call, pick roster.Pick) (journal.Call, wording, error) {
	member := pick.Member
	earlier, again := cr.unfinished(id)
	goesOn := again && c.Mode == backend.Worker
	if err := workspace.UnlessBroken(c.enter(ctx, goesOn)); err != nil {
		return earlier, wording{}, err
	}
	// The brief and the reply are masked with the secrets that are known by now.
	if _, err := cr.trees.Project.Secrets(ctx); err != nil {
		return earlier, wording{}, err
	}
	if call, open := cr.requests.OpenRequest(id); open && call.Member == member.Name {
		return call, wording{}, nil
	}
	call := journal.Call{
		ID: id, Step: c.Step, Attempt: earlier.Attempt, Member: member.Name, Tier: pick.Tier, Mode: c.Mode,
		Channel: cr.channel(s, c, member.Name), Dir: c.Space.Dir,
	}
	text, err := cr.compose(c, call, goesOn && !earlier.Untouched, earlier)
	var guidance []string
	if err == nil && cr.hosted(member, call) {
		call.Request = &journal.Request{Method: member.Invoke.Method, Model: member.ModelArg()}
		text.news, err = forHost(c, member, text)
		if err == nil {
			guidance, err = cr.guidance(ctx)
		}
	}
	if err == nil {
		err = cr.warnOfImages(member, call)
	}
	if err == nil {
		call.Confined = cr.confines(member, call)
		err = cr.record(s.Job, &call, text.news, guidance)
	}
	return call, text, err
}

func (c Call) enter(ctx context.Context, goesOn bool) error {
	c.Space.ForgetIfGone()
	if c.Mode == backend.Worker {
		return c.Space.EnterToWork(ctx, c.Place, goesOn)
	}
	return c.Space.Enter(ctx, c.Place)
}

// channel names the member's conversation about this job. Rework shares the executor's.
func (cr *Caller) channel(s engine.Scope, c Call, member string) string {
	job := s.Job.String()
	if s.Job.Subtask() == "" {
		job = ""
	}
	words := strings.Fields(strings.Join([]string{cr.start.Run, string(c.Step), job, c.Topic}, " "))
	safe := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) || r == '-' || r == '_' {
			return r
		}
		return -1
	}, member)
	if safe != member {
		safe += engine.Digest(member)
	}
	return strings.Join(append(words, safe), ".")
}

// wording is a brief in its two forms. They are the same on a new channel.
type wording struct {
	news  string // for a member that remembers the channel
	whole string
}

func (cr *Caller) compose(c Call, call journal.Call, goesOn bool, earlier journal.Call) (wording, error) {
	whole, err := c.Brief(call.Member, false)
	if err != nil {
		return wording{}, err
	}
	text := wording{whole.Text, whole.Text}
	if err := c.Space.Hand(whole.Files); err != nil {
		return text, err
	}
	if !c.afresh && engine.Look(cr.log, func(s *runstate.State) bool { return s.Spoken(call.Channel) }) {
		news, err := c.Brief(call.Member, true)
		if err == nil {
			text.news, err = news.Text, c.Space.Hand(news.Files)
		}
		if err != nil {
			return text, err
		}
	}
	var handover string
	if goesOn {
		handover, err = render.Text("handover", struct{ Other bool }{earlier.Member != call.Member})
	}
	mask := cr.log.Secrets.Mask
	return wording{asPrompt(mask(text.news + handover)), asPrompt(mask(text.whole + handover))}, err
}

// asPrompt makes text that quotes a repository fit for an argument or a JSON request.
func asPrompt(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// record checks the limits and records the start in one move, so that parallel calls cannot overshoot them.
func (cr *Caller) record(job journal.JobID, call *journal.Call, brief string, guidance []string) error {
	return cr.log.AppendFrom(func(s *runstate.State) (journal.Event, error) {
		if err := WithinLimits(s, cr.team.Rules); err != nil {
			return journal.Event{}, err
		}
		if call.Attempt == 0 {
			call.Attempt = s.Attempts(job, call.Step) + 1
		}
		call.Brief = filepath.Join("briefs", fmt.Sprintf("%03d-%s.md", s.Calls+1, call.Step))
		err := cr.log.WriteFile(call.Brief, brief)
		text := fmt.Sprintf("%s: %s started", call.Step, call.Member)
		if err == nil && call.Request != nil {
			err = cr.requests.Post(s, call.Request, hostedBrief{cr.start.Run, filepath.Base(call.Dir), call, guidance, brief}.text)
			text = fmt.Sprintf("%s: waiting for %s in the host session (request %s)", call.Step, call.Member, call.Request.ID)
		}
		return journal.Event{Type: journal.CallStarted, Job: job, Call: new(*call), Text: text}, err
	})
}

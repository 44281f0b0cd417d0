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

// try gives the call to one member. It returns one of three things: the event of the finished call, which the
// caller records; the member's failure, which is recorded already; or an error of the engine itself.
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
		// The worktree vanished during the last try. In its old conversation the member would assume that its edits
		// still exist.
		c.afresh = true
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
		// The error is ignored, because a journal that cannot be written fails the next append too.
		call.Usage, _ = cr.price(member, reply.Usage)
	}
	call.Vanished = folder.Vanished()
	if call.Vanished {
		if err := c.Space.StartOver(context.WithoutCancel(ctx), c.Place); err != nil {
			return journal.Event{}, nil, err
		}
		call.Reply, err = reply.Text, withoutFolder(err)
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
		// A request to the host session stays open when the run stops, since a subagent may still be working on it.
		return journal.Event{}, nil, context.Cause(ctx)
	} else if ctx.Err() != nil {
		failure = &backend.Error{Class: backend.Interrupted, Message: "interrupted"}
	}
	// The message is masked before it is shortened, because half of a secret would not be recognised.
	failure.Message = cr.log.Secrets.Mask(failure.Message)
	call.Class, call.Error = failure.Class, failure.Message
	switch {
	case c.Mode != backend.Worker:
	// The worktree is gone, and so is everything that the member wrote in it.
	case call.Vanished:
		call.Idle, call.Untouched = true, before.Tree == c.Place.Files.Tree
	default:
		// A worker's partial work is saved, and stays in the worktree for the member who continues it.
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

// withoutFolder returns the failure of a call whose worktree vanished. Even a reply does not count then, since the
// member may have seen no files and its edits are gone. A failure with its own cause, such as a limit, is returned
// as is.
func withoutFolder(err error) error {
	if err != nil && asFailure(err).Class != backend.Failed {
		return err
	}
	return &backend.Error{Class: backend.Failed, Message: "its folder vanished during the call"}
}

// begin prepares the worktree and the brief, and records that the call has begun.
func (cr *Caller) begin(ctx context.Context, s engine.Scope, id string, c Call, pick roster.Pick) (journal.Call, wording, error) {
	member := pick.Member
	earlier, again := cr.unfinished(id)
	goesOn := again && c.Mode == backend.Worker
	if err := workspace.UnlessBroken(c.enter(ctx, goesOn)); err != nil {
		return earlier, wording{}, err
	}
	// The secrets in copied files are loaded now, so that they are masked in the brief and in the reply.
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
	if !keepsConversations(member, c.Mode) {
		text.news = text.whole
	}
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

// channel returns the name of the member's conversation about this job. A rework continues the executor's
// conversation.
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

// keepsConversations reports whether the member can continue a conversation. An external member can only if its
// command has the <channel> placeholder. Otherwise it needs the whole brief each time.
func keepsConversations(m roster.Member, mode backend.Mode) bool {
	command := m.Invoke.Consult
	if mode == backend.Worker {
		command = m.Invoke.Worker
	}
	return m.Backend() != roster.ExternalBackend || strings.Contains(command, "<channel>")
}

// wording is a brief in two forms: only what is new, and the whole. They are the same in a new conversation.
type wording struct {
	// news is for a member that still has the earlier conversation.
	news  string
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

// asPrompt replaces NUL bytes and invalid UTF-8, which a quoted file may contain, and which a command's argument or
// a JSON request cannot hold.
func asPrompt(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// record checks the run's limits and records the call's start under one lock, so that parallel calls cannot exceed
// them.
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

package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// Requests are a run's questions to the user, or to the host session: the agent session that runs team. Each waits
// until another team command sends the reply.
type Requests struct {
	log   *Journal
	start *journal.Start
	// notice tells the user that the run is waiting for them.
	notice func(ctx context.Context, id string)
	// replies holds a channel for each request id. The journal's mutex guards the map.
	replies map[string]chan offer
}

// offer is a reply that is handed to the step which waits for it. The step sends nil on refusal to accept it.
type offer struct {
	Message
	refusal chan error
}

// OpenRequest returns the unanswered request of the step with this key, if one was made before a resume.
func (r *Requests) OpenRequest(id string) (journal.Call, bool) {
	open := Look(r.log, (*runstate.State).Requests)
	if i := slices.IndexFunc(open, func(e journal.Event) bool { return e.Call.ID == id }); i >= 0 {
		return *open[i].Call, true
	}
	return journal.Call{}, false
}

// Post gives a request its id and writes its brief to a file. The file is beside the worktrees, where the host
// session is allowed to read and write. The journal must be locked, as it is inside AppendFrom.
func (r *Requests) Post(s *runstate.State, request *journal.Request, brief func() (string, error)) error {
	request.ID = s.NextRequestID()
	name := filepath.Join(r.start.Worktrees, RequestFolder, request.ID)
	request.Brief, request.ReplyFile = name+".md", name+".reply"
	text, err := brief()
	if err != nil {
		return err
	}
	return store.Write(request.Brief, []byte(r.log.Secrets.Mask(text)))
}

// RequestFolder holds the briefs and replies of requests, among the run's worktrees.
const RequestFolder = "_requests"

// Await waits without a time limit for a reply that check accepts. A refused reply leaves the request open.
func (r *Requests) Await(ctx context.Context, request *journal.Request, check func(reply string) error) (backend.Reply, error) {
	return r.await(ctx, request, func(m Message) error {
		if m.Note != "" {
			return errNoNote
		}
		if check == nil {
			return nil
		}
		return check(m.Text)
	})
}

var errNoNote = errors.New("only the approval of a plan takes a note")

func (r *Requests) await(
	ctx context.Context, request *journal.Request, check func(Message) error,
) (backend.Reply, error) {
	for {
		select {
		case <-ctx.Done():
			return backend.Reply{}, context.Cause(ctx)
		case o := <-r.repliesTo(request.ID):
			var refusal error
			switch {
			case o.Decline && request.Method == journal.Person:
				refusal = fail.Usage("request %s is for the user, and cannot be handed back", request.ID)
			case o.Decline:
				o.refusal <- nil
				return backend.Reply{}, &backend.Error{Class: journal.Declined, Message: "request " + request.ID}
			case strings.TrimSpace(o.Text) == "":
				refusal = emptyReply(request.ID)
			default:
				if err := check(o.Message); err != nil {
					refusal = fail.Usage("the reply is refused, and request %s stays open: %w", request.ID, err)
				}
			}
			if o.refusal <- refusal; refusal == nil {
				return backend.Reply{Text: o.Text}, nil
			}
		}
	}
}

func (r *Requests) repliesTo(id string) chan offer {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	if r.replies[id] == nil {
		r.replies[id] = make(chan offer)
	}
	return r.replies[id]
}

// answer hands a reply to its step, and returns once the journal has it or it is refused.
func (r *Requests) answer(ctx context.Context, m Message) error {
	o, taken := offer{m, make(chan error, 1)}, false
	for {
		if !taken {
			if parked, err := r.answerParked(m); parked {
				return err
			}
		}
		stopping := ctx.Err() != nil
		closed := Look(r.log, func(s *runstate.State) error { return CheckOpen(s, m.Request) })
		switch {
		case closed != nil && taken:
			return nil
		case closed != nil:
			return closed
		case stopping:
			return fail.Usage("the run stopped before it took the reply").With(ResumeHint(r.start.Run))
		case taken:
			time.Sleep(time.Millisecond)
			continue
		}
		select {
		case r.repliesTo(m.Request) <- o:
			if err := <-o.refusal; err != nil {
				return err
			}
			taken = true
		// No step took the reply. A resumed engine may not have reached it yet, or another reply may have closed
		// the request, so the loop looks again.
		case <-time.After(inboxPoll):
		}
	}
}

// answerParked records a reply to a subtask's request while the plan is being revised, and reports whether m was
// such a reply. No step is waiting for it then. The sender cannot be made to wait for the new plan, because it may
// be the host session that has to write that plan.
func (r *Requests) answerParked(m Message) (parked bool, err error) {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	opened, open, _ := r.log.state.Request(m.Request)
	if !open || !r.log.state.Replanning() || opened.Job.Subtask() == "" {
		return false, nil
	}
	call := *opened.Call
	event := journal.Event{Type: journal.CallFinished, Key: call.ID, Job: opened.Job, Call: &call}
	switch call.Reply, call.Seconds = m.Text, time.Since(opened.Time).Seconds(); {
	case m.Decline:
		event.Type, event.Key, call.Class = journal.CallFailed, "", journal.Declined
	case strings.TrimSpace(m.Text) == "":
		return true, emptyReply(m.Request)
	}
	_, err = r.log.appendLocked(event)
	return true, err
}

func emptyReply(id string) error { return fail.Usage("the reply is empty; request %s stays open", id) }

// CheckOpen returns an error if the request does not exist or has been answered.
func CheckOpen(s *runstate.State, id string) error {
	_, open, found := s.Request(id)
	if open {
		return nil
	}
	var ids []string
	for _, e := range s.Requests() {
		ids = append(ids, e.Call.Request.ID)
	}
	others := "none is open"
	if len(ids) > 0 {
		others = "open now: " + strings.Join(ids, ", ")
	}
	if found {
		return fail.Usage("request %s is closed already, so nothing was changed; %s", id, others)
	}
	return fail.Usage("run %s has no request %q; %s", s.Start.Run, id, others)
}

// Question is something that only the user can answer.
type Question struct {
	Step  journal.Step
	Brief string
	// Check, if set, returns an error for a reply that is not acceptable. The request then stays open.
	Check func(reply string) error
	// Amend, if set, rewrites the reply before it is checked and recorded.
	Amend func(reply string) (string, error)
	// TakesNote lets the reply come with a note for every member.
	TakesNote bool

	// Tries is the Again.Tries of the step that asks the question.
	Tries string
	// Declines reports whether a reply stops the run. A resume then asks the question again.
	Declines func(reply string) bool
}

// AskPerson is a step that waits for the user's reply. It does not count as a call to a model.
func (r *Requests) AskPerson(ctx context.Context, s Scope, q Question) (string, error) {
	const name = "reply"
	return Step[string]{
		Name:  name,
		Again: Again{Tries: q.Tries, If: func(event journal.Event) bool { return q.Declines(event.Call.Reply) }},
		Do: func(s Scope) (journal.Event, error) {
			call, open := r.OpenRequest(s.Key(name))
			if !open && r.start.Options.Unattended {
				return journal.Event{}, Halted(journal.Stopped, "the step %s needs a person, and the run is --unattended", q.Step)
			}
			if !open {
				call = journal.Call{ID: s.Key(name), Step: q.Step, Member: journal.Person, Mode: backend.Consult, Request: &journal.Request{Method: journal.Person}}
				if err := r.askPerson(s.Job, call, q.Brief); err != nil {
					return journal.Event{}, err
				}
			}
			r.notice(ctx, call.Request.ID)
			var note string
			_, err := r.await(ctx, call.Request, func(m Message) (err error) {
				if m.Note != "" && !q.TakesNote {
					return errNoNote
				}
				call.Reply, note = m.Text, m.Note
				if q.Amend != nil {
					call.Reply, err = q.Amend(m.Text)
				}
				if err != nil || q.Check == nil {
					return err
				}
				return q.Check(call.Reply)
			})
			return answered(call, note), err
		},
		Result: func(event journal.Event) string { return event.Call.Reply },
	}.Take(s)
}

// answered holds the reply and its note in one event, so that a run never has one without the other.
func answered(call journal.Call, note string) journal.Event {
	event := journal.Event{Type: journal.Answered, Call: &call}
	if note != "" {
		event.Steer, event.Text = &journal.Steer{Text: note}, "note from the user: "+sanitize.Line(note, 500)
	}
	return event
}

func (r *Requests) askPerson(job journal.JobID, call journal.Call, brief string) error {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	if err := r.Post(r.log.state, call.Request, func() (string, error) { return brief, nil }); err != nil {
		return err
	}
	_, err := r.log.appendLocked(journal.Event{
		Type: journal.Asked, Job: job, Call: &call, Text: fmt.Sprintf("%s: waiting for you (request %s)", call.Step, call.Request.ID),
	})
	return err
}

package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// noticeTimeout is the longest that rules.on_finish can keep an engine from exiting.
const noticeTimeout = 30 * time.Second

// notices are the calls of rules.on_finish. They go on beside the run, so that the command may itself answer or steer it.
type notices struct {
	running sync.WaitGroup
	asked   sync.Map // the requests that this engine has given notice of

	mu       sync.Mutex
	released bool // the run's lock is given up
}

// noticeRequest says that the run waits for a person.
func (r *Run) noticeRequest(ctx context.Context, id string) {
	if _, again := r.notices.asked.LoadOrStore(id, true); !again {
		r.notice(context.WithoutCancel(ctx))
	}
}

// noticeEnd says that the run has ended, and waits for every notice. It gives up
// the run's lock first, so that a slow command keeps nobody from the next step.
func (r *Run) noticeEnd(ctx context.Context) {
	if r.Roster.Rules.OnFinish == "" {
		return
	}
	r.notices.mu.Lock()
	r.notices.released = true
	r.Close()
	r.notices.mu.Unlock()
	if ctx.Err() != nil { // the interruption is the news
		ctx = context.WithoutCancel(ctx)
	}
	r.notice(ctx)
	r.notices.running.Wait()
}

func (r *Run) notice(ctx context.Context) {
	rules := r.Roster.Rules
	if rules.OnFinish == "" {
		return
	}
	r.mu.Lock()
	status, err := r.World.Status(r.state)
	r.mu.Unlock()
	said := proc.Tail{Limit: 500}
	command := proc.Command{
		Argv: []string{"/bin/sh", "-c", "--", rules.OnFinish}, Dir: r.Project,
		Env:   proc.Setenv(git.CleanEnv(r.World.Env), "PWD="+r.Project, "AGENT_TEAM_HOME="+string(r.World.Home)),
		Stdin: strings.NewReader(sanitize.JSON(string(status)) + "\n"), Stdout: &said, Stderr: &said,
		Timeout: min(noticeTimeout, time.Duration(rules.GateTimeout)),
	}
	r.notices.running.Go(func() {
		exit, runErr := command.Run(ctx)
		var how string
		switch err := cmp.Or(err, runErr); {
		case err != nil:
			how = "failed: " + err.Error()
		case exit.TimedOut:
			how = fmt.Sprintf("did not end within %s", command.Timeout)
		case exit.Code != 0:
			how = fmt.Sprintf("exited with %d", exit.Code)
		default:
			return
		}
		r.warnOfNotice(ctx, strings.TrimSuffix("rules.on_finish "+how+": "+sanitize.Line(said.String(), said.Limit), ": "))
	})
}

// warnOfNotice records the warning if the journal can be had, and otherwise only tells it.
func (r *Run) warnOfNotice(ctx context.Context, text string) {
	r.notices.mu.Lock()
	defer r.notices.mu.Unlock()
	warning := journal.Event{Type: journal.Warned, Text: text}
	if !r.notices.released {
		_, _ = r.Append(warning) // a broken journal stops the run at its next step
		return
	}
	if again, err := Open(ctx, r.World, r.Dir); err == nil {
		defer again.Close()
		if _, err := again.Append(warning); err == nil {
			_ = again.WriteReport() // team report makes it from the journal
			return
		}
	}
	if r.World.Tell != nil {
		r.World.Tell(warning)
	}
}

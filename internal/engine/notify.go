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

// notices tracks the running commands of rules.on_finish. They run in the background, so that such a command can
// itself reply to the run or steer it.
type notices struct {
	running sync.WaitGroup
	// asked holds the id of each request that the command has already been run for.
	asked sync.Map

	mu sync.Mutex
	// released says that the run's lock has been given up.
	released bool
}

// noticeRequest runs rules.on_finish, once for each request, to say that the run waits for the user.
func (r *Run) noticeRequest(ctx context.Context, id string) {
	if _, again := r.notices.asked.LoadOrStore(id, true); !again {
		r.notice(context.WithoutCancel(ctx))
	}
}

// noticeEnd runs rules.on_finish to say that the run has ended, and waits for all such commands. It gives up the
// run's lock first, so that a slow command does not block the user's next team command.
func (r *Run) noticeEnd(ctx context.Context) {
	if r.Roster.Rules.OnFinish == "" {
		return
	}
	r.notices.mu.Lock()
	r.notices.released = true
	r.Close()
	r.notices.mu.Unlock()
	// An interrupted run is reported too, so the command must not be cancelled with it.
	if ctx.Err() != nil {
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

// warnOfNotice records a warning that rules.on_finish has failed. If the journal cannot be opened again, such as
// when another process has locked it, the warning is only printed.
func (r *Run) warnOfNotice(ctx context.Context, text string) {
	r.notices.mu.Lock()
	defer r.notices.mu.Unlock()
	warning := journal.Event{Type: journal.Warned, Text: text}
	if !r.notices.released {
		// The error is ignored, because a journal that cannot be written stops the run at its next step.
		_, _ = r.Append(warning)
		return
	}
	if again, err := Open(ctx, r.World, r.Dir); err == nil {
		defer again.Close()
		if _, err := again.Append(warning); err == nil {
			// The error is ignored, because team report builds the report from the journal and not from this file.
			_ = again.WriteReport()
			return
		}
	}
	if r.World.Tell != nil {
		r.World.Tell(warning)
	}
}

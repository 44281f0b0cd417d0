package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

const (
	// labPrefix names the worktrees in which experiments run.
	labPrefix = "_try"
	// labDelay is how long the making of a copy is put off when the project's commands are fast. If the call to the
	// judge fails at once, no copy is then made in vain.
	labDelay = time.Second
)

// LabCopy is a throwaway checkout for one judge's experiments. Files that a script adds stay for the next script,
// even across a resume. Nothing else ever runs in it, so those files cannot affect a gate, a finding's script or
// the result.
type LabCopy struct {
	space *Workspace
	order func(context.Context) (Order, error)

	// checkout is nil after the copy was thrown away, until the next script has it made again.
	checkout *early[*Checkout]
	// wanted starts the making of the copy at once, without waiting for labDelay.
	wanted func()
}

// LabCopy starts to make a copy in the background, which must be closed. If scripts have already run in a copy of
// this name, that one is reused as it is.
func (pool *Pool) LabCopy(
	ctx context.Context, name string, job journal.JobID, order func(context.Context) (Order, error),
) *LabCopy {
	l := &LabCopy{space: pool.checkouts.apart(labPrefix+name, job), order: order}
	l.begin(ctx)
	if pool.HasSlowCommands() {
		l.wanted()
	}
	return l
}

func (l *LabCopy) begin(ctx context.Context) {
	wanted := make(chan struct{})
	l.wanted = sync.OnceFunc(func() { close(wanted) })
	checkout := &Checkout{space: l.space}
	l.checkout = beginEarly(ctx, &l.space.pool.checkouts.background, checkout, func(ctx context.Context) error {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-wanted:
		case <-time.After(labDelay):
		}
		order, err := l.order(ctx)
		if err != nil {
			return err
		}
		checkout.place = order.Places[len(order.Places)-1]
		// A copy in which scripts have run is not set up again. The user's setup commands may run unconfined, and
		// could execute something that a script left.
		if l.IsUsed() {
			return checkout.PutBackEdits(ctx) // a script that was cut off has left its own
		}
		// An engine that was killed may have left a half-made copy.
		if err := l.space.remove(ctx); err != nil {
			return err
		}
		return checkout.setUp(ctx, order, false)
	})
}

func (l *LabCopy) usedMark() string { return filepath.Join(l.space.scratch(), "used") }

// IsUsed reports whether the copy is on disk with what earlier scripts left in it.
func (l *LabCopy) IsUsed() bool {
	_, err := os.Stat(l.usedMark())
	return err == nil && l.space.tree.Exists()
}

// Run runs a script, confined, and then undoes its edits to tracked files. Any failure is reported in the result
// and not as an error, since an experiment never fails the work.
func (l *LabCopy) Run(ctx context.Context, command Command) journal.Side {
	checkout, err := l.ready(ctx)
	if err != nil {
		return l.notRun(err)
	}
	side := l.runBounded(ctx, command)
	if side.Trouble == errFilled.Error() {
		l.throwAway(ctx)
	} else if ctx.Err() == nil && checkout.Edited(ctx) && checkout.PutBackEdits(ctx) != nil {
		l.throwAway(ctx)
	}
	return side
}

func (l *LabCopy) ready(ctx context.Context) (*Checkout, error) {
	if l.checkout == nil {
		l.begin(ctx)
	}
	l.wanted()
	if err := l.checkout.wait(); err != nil {
		return nil, err
	}
	if broken := l.checkout.thing.BrokenSetup; broken != nil {
		return nil, errors.New(broken.String())
	}
	if err := store.MakeDir(l.space.scratch()); err != nil {
		return nil, err
	}
	return l.checkout.thing, os.WriteFile(l.usedMark(), nil, 0o600)
}

func (l *LabCopy) runBounded(ctx context.Context, command Command) journal.Side {
	running, cut := context.WithCancelCause(ctx)
	defer cut(nil)
	printed := &boundedOutput{cut: cut}
	disk := watchDisk(running, l.space.Dir, cut)
	l.space.Touch()
	result, err := l.space.shell(running, shellCommand{
		Command: command, kind: gateKind, confined: true, isScript: true, alsoTo: printed,
	})
	side := journal.Side{Exit: result.Exit, Output: l.asText(printed.String())}
	switch {
	case disk.isFilled() || errors.Is(err, syscall.ENOSPC):
		side.Trouble = errFilled.Error()
	case printed.flooded:
		side.Trouble = errFlooded.Error()
	case err != nil:
		return l.notRun(err)
	case result.TimedOut:
		side.Trouble = fmt.Sprintf("it was cut off after %s", command.Timeout)
	}
	return side
}

func (l *LabCopy) notRun(why error) journal.Side {
	return journal.Side{Trouble: "it was not run: " + sanitize.Line(l.asText(why.Error()), 300)}
}

// asText replaces the copy's own path in a script's output with ".", and masks secrets. Otherwise the outputs of
// the old and the new code would differ by their paths alone.
func (l *LabCopy) asText(output string) string {
	if resolved, err := filepath.EvalSymlinks(l.space.Dir); err == nil && !strings.HasSuffix(l.space.Dir, resolved) {
		output = strings.ReplaceAll(output, resolved, ".")
	}
	return l.space.log.Secrets.Mask(strings.ReplaceAll(output, l.space.Dir, "."))
}

// throwAway removes the copy. The next script gets a new one.
func (l *LabCopy) throwAway(ctx context.Context) {
	checkouts := &l.space.pool.checkouts
	checkouts.discard(ctx, l.space)
	l.space, l.checkout = checkouts.apart(filepath.Base(l.space.Dir), l.space.job), nil
}

// Close ends the copy's setup, and removes the copy. With keep, a used copy stays for a resume.
func (l *LabCopy) Close(keep bool) {
	if l.checkout == nil {
		return
	}
	l.checkout.cancel()
	// The copy is no longer needed, so a failure of its setup does not matter.
	_ = l.checkout.wait()
	checkouts := &l.space.pool.checkouts
	remove := func() { checkouts.discard(context.Background(), l.space) }
	switch {
	case !keep:
		checkouts.background.Go(remove)
	case !l.IsUsed():
		// The removal is waited for, since a copy of the same name may be made at once if the judge is asked again.
		remove()
	}
}

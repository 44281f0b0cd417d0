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
	// labDelay is how long a copy that is quick to make is put off. A judge that fails at once then costs no copy.
	labDelay = time.Second
)

// LabCopy is a throwaway checkout for one judge's experiments. New files stay in it from one script to the next,
// also over a stop and a resume. Nothing else ever runs in it, so those files reach no gate, repro or result.
type LabCopy struct {
	space *Workspace
	order func(context.Context) (Order, error)

	checkout *early[*Checkout] // nil while the copy has to be made again
	wanted   func()            // ends the wait for labDelay
}

// LabCopy begins to make the copy in the background. A used one of this name is taken as it is. It must be closed.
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
		if l.IsUsed() { // no setup may follow a script, since the owner's own setup is not confined
			return checkout.PutBackEdits(ctx) // a script that was cut off has left its own
		}
		if err := l.space.remove(ctx); err != nil { // a killed engine may have left half of one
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

// Run runs a script, confined, and then undoes its edits to the tree's own files.
// Whatever goes wrong is told in the Side, since an experiment never fails the work.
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

// asText takes the copy's own path out of what a script printed, so that two copies do not differ by that alone.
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
	_ = l.checkout.wait() // the copy is no longer needed, however its setup ended
	checkouts := &l.space.pool.checkouts
	remove := func() { checkouts.discard(context.Background(), l.space) }
	switch {
	case !keep:
		checkouts.background.Go(remove)
	case !l.IsUsed():
		remove() // not in the background, since the verdict may be asked for again at once, under the same name
	}
}

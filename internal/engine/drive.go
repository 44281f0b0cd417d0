package engine

import (
	"context"
	"errors"
	"sync"
)

// Drive runs body to its end while serving the inbox, then records how the run ended and writes its report. It
// returns an error only if that could not be recorded: the run's own outcome is in its state. Afterwards the caller
// may only read the run and close it.
func (r *Run) Drive(ctx context.Context, steerer Steerer, body func(context.Context) error) error {
	defer r.noticeEnd(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	var inbox sync.WaitGroup
	inbox.Go(func() { r.serveInbox(ctx, cancel) })
	err := r.passes(ctx, steerer, body)
	if err != nil && ctx.Err() != nil {
		if err = context.Cause(ctx); !errors.Is(err, errStopped) {
			err = context.Canceled
		}
	}
	r.Checkout.Wait()
	cancel(nil)
	inbox.Wait()
	return r.End(err, true)
}

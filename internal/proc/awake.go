package proc

import (
	"context"
	"time"
)

// whileAwake returns a context that ends with errTimeout after limit. Time in which this
// process did not run, as on a sleeping laptop, counts for two beats at most.
func whileAwake(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	beat := min(max(limit/10, 10*time.Millisecond), time.Second)
	go func() {
		for left := limit; left > 0; {
			began := time.Now()
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(beat, left)):
			}
			left -= min(time.Since(began), 2*beat)
		}
		cancel(errTimeout)
	}()
	return ctx, func() { cancel(nil) }
}

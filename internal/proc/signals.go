package proc

import (
	"context"
	"os/signal"
	"syscall"
)

// underNohup is read at the start, because the answer is lost once anything has listened for the signal.
var underNohup = signal.Ignored(syscall.SIGHUP)

// Interruptible returns a context that ends on the signals that ask a program to stop.
func Interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	if underNohup {
		return signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	}
	return signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
}

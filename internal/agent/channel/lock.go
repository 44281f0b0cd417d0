package channel

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/home"
	"agent-team/internal/store"
)

// lock waits for the channel's turn, for at most the call's timeout. Closing the file ends the turn.
// It is a bare flock because the agent's supervisor must be able to inherit the descriptor.
func lock(ctx context.Context, h home.Dir, call Call) (*os.File, error) {
	if err := store.MakeDir(h.Channels()); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(h.Channels(), call.Channel+".lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	var deadline <-chan time.Time
	if call.Timeout > 0 {
		deadline = time.After(call.Timeout)
	}
	for tries := 0; err == nil; tries++ {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			break
		}
		if tries == 1 { // the first try can meet a process that is only between fork and exec
			call.notice("channel %q is busy; waiting for its turn", call.Channel)
		}
		select {
		case <-time.After(25 * time.Millisecond):
			err = nil
		case <-deadline:
			err = backend.Errorf(backend.TimedOut, "channel %q was still busy after %s", call.Channel, call.Timeout)
		case <-ctx.Done():
			err = backend.Errorf(backend.Interrupted, "interrupted")
		}
	}
	_ = file.Close()
	return nil, err
}

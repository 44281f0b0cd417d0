package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"agent-team/internal/store"
)

const (
	// mostPrinted is how much an experiment may print.
	mostPrinted = 2 << 20
	// mostWritten is how much an experiment may add to its copy. It leaves room for a build.
	mostWritten = 4 << 30
	// shareOfDisk also limits an experiment to a quarter of the free space, so that the run's own files still fit.
	shareOfDisk = 4
)

var (
	errFlooded = fmt.Errorf("it was cut off after printing %d MB", mostPrinted>>20)
	errFilled  = errors.New("it wrote too much, so it was cut off, and every file that scripts left in this copy is gone")
)

// boundedOutput keeps what a script prints, and cuts the script off when that is too much.
type boundedOutput struct {
	cut     context.CancelCauseFunc
	kept    []byte
	flooded bool
}

func (o *boundedOutput) Write(p []byte) (int, error) {
	room := mostPrinted - len(o.kept)
	o.kept = append(o.kept, p[:min(room, len(p))]...)
	if len(p) > room {
		o.flooded = true
		o.cut(errFlooded)
	}
	return len(p), nil
}

// String returns the output. If that was cut off, its last partial line is dropped, because half of a secret would
// not be recognised and masked.
func (o *boundedOutput) String() string {
	if o.flooded {
		return string(o.kept[:bytes.LastIndexByte(o.kept, '\n')+1])
	}
	return string(o.kept)
}

// diskWatch notices when a script writes too much into its folder.
type diskWatch struct {
	dir   string
	began time.Time
	limit int64

	mu sync.Mutex
	// free is the number of bytes that were free on the disk when the folder was last measured.
	free   int64
	filled bool
}

// watchDisk calls cut if more than the limit is written into the folder before ctx ends.
func watchDisk(ctx context.Context, dir string, cut context.CancelCauseFunc) *diskWatch {
	const interval = 50 * time.Millisecond
	free := store.FreeBytes(dir)
	// The start is set back by a second, because a file's modification time may lag the clock by that much.
	w := &diskWatch{dir: dir, began: time.Now().Add(-time.Second), limit: min(mostWritten, free/shareOfDisk), free: free}
	go func() {
		for !w.isFilled() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
		}
		cut(errFilled)
	}()
	return w
}

// isFilled reports whether more than the limit has been written into the folder. Measuring the folder is slow, so
// it does that only after the disk's free space has dropped. That drop alone proves nothing, since other programs
// write to the disk too.
func (w *diskWatch) isFilled() bool {
	const looksPerLimit = 4
	w.mu.Lock()
	defer w.mu.Unlock()
	free := store.FreeBytes(w.dir)
	if !w.filled && w.free-free > w.limit/looksPerLimit {
		w.free, w.filled = free, writtenSince(w.dir, w.began) > w.limit
	}
	return w.filled
}

// writtenSince adds up the files under dir that were changed after the time.
func writtenSince(dir string, since time.Time) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // a running script may remove its files at any moment
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(since) {
			size += info.Size()
		}
		return nil
	})
	return size
}

package history

import (
	"iter"
	"runtime"
	"runtime/debug"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/home"
	"agent-team/internal/runstate"
)

// Survey says which runs to read.
type Survey struct {
	Home    home.Dir
	Project string // "" for every one
	Limit   int    // on the runs, newest first; 0 for none
}

// Gather reads the runs on every core, and yields what keep takes from each, newest first.
// A run that cannot be read yields the error, which names its journal.
func Gather[T any](s Survey, keep func(*runstate.State) T) iter.Seq2[T, error] {
	type finding struct {
		dir  string
		kept T
		err  error
	}
	return func(yield func(T, error) bool) {
		// Nearly all that is read is garbage at once, and the heap is small: collecting it eagerly would be much of the work.
		defer debug.SetGCPercent(debug.SetGCPercent(1000))
		var all []*finding
		var readers sync.WaitGroup
		queue := make(chan *finding, 64)
		for range runtime.GOMAXPROCS(0) {
			readers.Go(func() {
				for f := range queue {
					var state *runstate.State
					if state, f.err = s.read(f.dir); f.err == nil {
						f.kept = keep(state)
					}
				}
			})
		}
		for dir, err := range All(s.Home, s.Project) {
			f := &finding{dir: dir, err: err}
			if err == nil {
				queue <- f
			}
			if all = append(all, f); len(all) == s.Limit {
				break
			}
		}
		close(queue)
		readers.Wait()
		for _, f := range all {
			if !yield(f.kept, f.err) {
				return
			}
		}
	}
}

func (s Survey) read(dir string) (*runstate.State, error) {
	reader, err := engine.Read(dir)
	if err != nil {
		return nil, err
	}
	return reader.State, nil
}

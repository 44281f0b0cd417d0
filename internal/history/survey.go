package history

import (
	"runtime"

	"golang.org/x/sync/errgroup"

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

// Stats adds up the runs, and returns an error that names each journal that cannot be read.
func (s Survey) Stats() (Stats, []error) {
	runs, skipped := gather(s, "cases", CasesOf)
	return Of(runs), skipped
}

// gather reads the runs on every core. It takes key from a run's summary, or else gives its whole state to partOf.
func gather[T any](s Survey, key string, partOf func(*runstate.State) T) (parts []T, skipped []error) {
	type run struct {
		part T
		err  error
	}
	var runs []*run
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for dir, err := range All(s.Home, s.Project) {
		r := &run{err: err}
		runs = append(runs, r)
		if err == nil {
			readers.Go(func() error {
				r.part, r.err = readPart(dir, key, partOf)
				return nil
			})
		}
		if len(runs) == s.Limit {
			break
		}
	}
	_ = readers.Wait() // each error is kept with its run
	parts = make([]T, 0, len(runs))
	for _, r := range runs {
		if r.err != nil {
			skipped = append(skipped, r.err)
		} else {
			parts = append(parts, r.part)
		}
	}
	return parts, skipped
}

func readPart[T any](dir, key string, partOf func(*runstate.State) T) (none T, _ error) {
	if part, ok := fromSummary[T](dir, key); ok {
		return part, nil
	}
	reader, err := engine.Read(dir)
	if err != nil {
		return none, err
	}
	return partOf(reader.State), nil
}

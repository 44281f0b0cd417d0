package runstate

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
)

// Chain returns the runs that this one follows, oldest first, and last this one. It ends at one that was forgotten.
func (s *State) Chain() ([]*State, error) {
	chain := []*State{s}
	for id := s.Start.After; id != "" && id < chain[0].Start.Run; id = chain[0].Start.After {
		earlier, err := Read(filepath.Join(filepath.Dir(s.Dir), id))
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, err
		}
		chain = slices.Insert(chain, 0, earlier.State)
	}
	return chain, nil
}

package git

import (
	"context"
	"slices"
)

// Edit is a changed path with its content on both sides.
// A side is nil where the path does not exist, and empty for a submodule.
type Edit struct {
	Path          string
	Before, After []byte
}

// Edits reads the paths that differ between two snapshots and that are wanted, all with one process.
func (r *Repo) Edits(ctx context.Context, from, to string, wanted func(path string) bool) ([]Edit, error) {
	found, err := r.compare(ctx, from, to)
	found = slices.DeleteFunc(found, func(d difference) bool { return !wanted(d.Path) })
	if err != nil || len(found) == 0 {
		return nil, err
	}
	var sides []entry
	for _, d := range found {
		sides = append(sides, d.from, d.to)
	}
	blobs := slices.Clone(sides)
	for i, e := range blobs {
		if e.isSubmodule() {
			blobs[i] = entry{}
		}
	}
	texts, err := r.readBlobs(ctx, blobs)
	if err != nil {
		return nil, err
	}
	content := func(side int) []byte {
		if !sides[side].exists() {
			return nil
		}
		return []byte(texts[side])
	}
	edits := make([]Edit, len(found))
	for i, d := range found {
		edits[i] = Edit{d.Path, content(2 * i), content(2*i + 1)}
	}
	return edits, nil
}

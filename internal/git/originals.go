package git

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Originals is the user's files that a delivery replaces or deletes, byte for byte. No filter has seen them.
type Originals struct {
	Snapshot          // zero when there are none
	Hidden   []string // those that a checkout of the delivery's start would not bring back as they are
}

// Originals stores the files that d would replace or delete.
func (r *Repo) Originals(ctx context.Context, d Delivery) (Originals, error) {
	changes, _, err := r.changesOf(ctx, d)
	if err != nil {
		return Originals{}, err
	}
	changes = slices.DeleteFunc(changes, func(c difference) bool {
		info := r.lstat(c.Path)
		return !c.from.isRegular() || info == nil || !info.Mode().IsRegular()
	})
	if len(changes) == 0 {
		return Originals{}, nil
	}
	var quoted strings.Builder
	for _, c := range changes {
		quoted.WriteString(`"` + configEscapes.Replace(c.Path) + "\"\n")
	}
	out, err := r.git.input(quoted.String()).run(ctx, "hash-object", "-w", "--no-filters", "--stdin-paths")
	if err != nil {
		return Originals{}, err
	}
	raw := map[string]entry{}
	var filtered []difference
	for i, id := range strings.Fields(out) {
		c := changes[i]
		raw[c.Path] = entry{c.from.mode, id}
		if id != c.from.id {
			filtered = append(filtered, c)
		}
	}
	hidden, err := r.notReproduced(ctx, d.From, oldEntries(filtered))
	if err != nil {
		return Originals{}, err
	}
	files, err := r.commitOnly(ctx, raw, "Files as they were on disk")
	return Originals{files, hidden}, err
}

// notReproduced lists the user's files that git takes for these entries of commit, and would check out otherwise.
func (r *Repo) notReproduced(ctx context.Context, commit string, entries map[string]entry) ([]string, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	current, err := r.entriesOnDisk(ctx, entries, hashOnly)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(current, func(name string, e entry) bool { return e != entries[name] })
	names := slices.Sorted(maps.Keys(current))
	scratch, discard, err := r.scratch()
	if err != nil {
		return nil, err
	}
	defer discard()
	dir := scratch.index + ".files"
	_ = scratch.git.checkOut(ctx, commit, names, dir) // a file that cannot be checked out is not reproduced
	return slices.DeleteFunc(names, func(name string) bool {
		return sameBytes(filepath.Join(dir, name), filepath.Join(r.Root, name))
	}), nil
}

func sameBytes(a, b string) bool {
	first, errA := os.ReadFile(a)
	second, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

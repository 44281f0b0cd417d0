package git

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Originals is the user's files that a delivery replaces or deletes, byte for byte and with their permissions.
// No filter has seen them.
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
	files, err := r.commitOnly(ctx, raw, r.permissionsOnDisk(raw).message("Files as they were on disk"))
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
	dir, discard, err := r.checkOutAside(ctx, commit, names)
	if err != nil {
		return nil, err
	}
	defer discard()
	return slices.DeleteFunc(names, func(name string) bool {
		return sameBytes(filepath.Join(dir, name), filepath.Join(r.Root, name))
	}), nil
}

// OnlyInOriginals lists the files whose original bytes are neither in the user's files now, nor what a checkout of
// before would give. before is the snapshot that was taken with the originals, or zero when that is not known.
func (r *Repo) OnlyInOriginals(ctx context.Context, originals, before Snapshot) ([]string, error) {
	raw, err := r.readTree(ctx, originals.Commit)
	if err != nil {
		return nil, err
	}
	var stored map[string]entry
	if before.Commit != "" {
		stored, err = r.readTree(ctx, before.Commit)
		if err != nil {
			return nil, err
		}
	}
	var names, inBefore []string
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(raw)) {
		if raw[name].id == stored[name].id {
			continue
		}
		names, entries = append(names, name), append(entries, raw[name])
		if stored[name].exists() {
			inBefore = append(inBefore, name)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	texts, err := r.readBlobs(ctx, entries)
	if err != nil {
		return nil, err
	}
	dir, discard, err := r.checkOutAside(ctx, before.Commit, inBefore)
	if err != nil {
		return nil, err
	}
	defer discard()
	var only []string
	for i, name := range names {
		if !hasBytes(filepath.Join(r.Root, name), texts[i]) && !hasBytes(filepath.Join(dir, name), texts[i]) {
			only = append(only, name)
		}
	}
	return only, nil
}

// checkOutAside writes some of commit's files to a new folder, through the user's filters.
// A file that cannot be checked out is missing there.
func (r *Repo) checkOutAside(ctx context.Context, commit string, names []string) (string, func(), error) {
	scratch, discard, err := r.scratch()
	if err != nil {
		return "", nil, err
	}
	dir := scratch.index + ".files"
	if len(names) > 0 {
		_ = scratch.git.checkOut(ctx, commit, names, dir)
	}
	return dir, discard, nil
}

func hasBytes(file, text string) bool {
	data, err := os.ReadFile(file)
	return err == nil && string(data) == text
}

// sameBytes reads a piece at a time, since a file that was too much for git may be too much for memory.
func sameBytes(a, b string) bool {
	first, second := hashOf(a), hashOf(b)
	return first != nil && bytes.Equal(first, second)
}

// hashOf is nil for a file that cannot be read.
func hashOf(name string) []byte {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return nil
	}
	return hash.Sum(nil)
}

package git

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// readTree returns the entries of commit: all of them, or those at and below paths.
func (r *Repo) readTree(ctx context.Context, commit string, paths ...string) (map[string]entry, error) {
	records, err := r.git.with("GIT_LITERAL_PATHSPECS=1").
		list(ctx, append([]string{"ls-tree", "-r", "-z", "--", commit}, paths...)...)
	if err != nil {
		return nil, fmt.Errorf("list the files of %s: %w", commit, err)
	}
	tree := make(map[string]entry, len(records))
	for _, record := range records {
		info, name, _ := strings.Cut(record, "\t")
		f := strings.Fields(info) // mode, type, id
		tree[name] = entry{f[0], f[2]}
	}
	return tree, nil
}

// Files lists every file, link and submodule of commit, sorted.
func (r *Repo) Files(ctx context.Context, commit string) ([]string, error) {
	tree, err := r.readTree(ctx, commit)
	return slices.Sorted(maps.Keys(tree)), err
}

// ReadFile returns a file as commit stores it, or fs.ErrNotExist when there is no file at path.
func (r *Repo) ReadFile(ctx context.Context, commit, path string) ([]byte, error) {
	missing := &fs.PathError{Op: "read", Path: commit + ":" + path, Err: fs.ErrNotExist}
	if path == "" || strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..") {
		return nil, missing
	}
	tree, err := r.readTree(ctx, commit, path)
	if err != nil {
		return nil, err
	}
	if e := tree[path]; !e.exists() || e.isSubmodule() {
		return nil, missing
	}
	data, err := r.git.run(ctx, "cat-file", "blob", tree[path].id)
	return []byte(data), err
}

// ReadThroughLinks is ReadFile that follows symbolic links, as far as they stay inside the commit.
func (r *Repo) ReadThroughLinks(ctx context.Context, commit, path string) ([]byte, error) {
	missing := &fs.PathError{Op: "read", Path: commit + ":" + path, Err: fs.ErrNotExist}
	if strings.ContainsAny(path, "\r\n") {
		return nil, missing
	}
	out, err := r.git.input(commit+":"+path+"\n").run(ctx, "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	content, isFile := strings.CutPrefix(out, "blob\n")
	if !isFile {
		return nil, missing
	}
	return []byte(strings.TrimSuffix(content, "\n")), nil
}

// readBlobs returns the content of each entry, which is empty for no file.
func (r *Repo) readBlobs(ctx context.Context, entries []entry) ([]string, error) {
	var ids strings.Builder
	for _, e := range entries {
		if e.exists() {
			ids.WriteString(e.id + "\n")
		}
	}
	out, err := r.git.input(ids.String()).run(ctx, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(entries))
	for i, e := range entries {
		if !e.exists() {
			continue
		}
		header, rest, _ := strings.Cut(out, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			return nil, fmt.Errorf("read a file's content: %s", header)
		}
		texts[i], out = rest[:size], rest[size+1:]
	}
	return texts, nil
}

// Overlay returns onto with paths, files or folders, as they are in from; those
// that from lacks are removed. It returns onto itself when that changes nothing.
func (r *Repo) Overlay(ctx context.Context, onto, from string, paths []string) (Snapshot, error) {
	found, err := r.compareAt(ctx, onto, from, paths)
	if err != nil {
		return Snapshot{}, err
	}
	return r.commitWith(ctx, onto, found, "Overlay files from "+from)
}

// Overwrite returns onto with text in each of paths that is a regular file there, and lists those.
func (r *Repo) Overwrite(ctx context.Context, onto string, paths []string, text string) (Snapshot, []string, error) {
	tree, err := r.readTree(ctx, onto)
	if err != nil {
		return Snapshot{}, nil, err
	}
	blob, err := r.git.input(text).line(ctx, "hash-object", "-w", "--stdin")
	if err != nil {
		return Snapshot{}, nil, err
	}
	var changes []difference
	var written []string
	for _, name := range paths {
		if was := tree[name]; was.isRegular() {
			changes = append(changes, difference{Change{name, 'M'}, was, entry{was.mode, blob}})
			written = append(written, name)
		}
	}
	snapshot, err := r.commitWith(ctx, onto, changes, "Overwrite files")
	return snapshot, written, err
}

// commitOnly makes a commit of these files, with no parent. With no files it returns the zero Snapshot.
func (r *Repo) commitOnly(ctx context.Context, files map[string]entry, message string) (Snapshot, error) {
	if len(files) == 0 {
		return Snapshot{}, nil
	}
	var changes []difference
	for name, e := range files {
		changes = append(changes, difference{Change: Change{name, 'A'}, to: e})
	}
	return r.commitWith(ctx, "", changes, message)
}

// commitWith makes a child of onto that has the changes. onto may be "". With no changes it returns onto.
func (r *Repo) commitWith(ctx context.Context, onto string, changes []difference, message string) (Snapshot, error) {
	if len(changes) == 0 {
		return r.Resolve(ctx, onto)
	}
	scratch, discard, err := r.scratch()
	if err != nil {
		return Snapshot{}, err
	}
	defer discard()
	if onto != "" {
		if err := scratch.git.do(ctx, "read-tree", "--end-of-options", onto); err != nil {
			return Snapshot{}, err
		}
	}
	if err := scratch.git.apply(ctx, changes); err != nil {
		return Snapshot{}, err
	}
	tree, err := scratch.git.line(ctx, "write-tree")
	if err != nil {
		return Snapshot{}, err
	}
	return r.CommitTree(ctx, tree, message, onto)
}

// apply makes the changes in the index alone.
func (c command) apply(ctx context.Context, changes []difference) error {
	records := make([]string, len(changes))
	for i, d := range changes {
		records[i] = d.record()
	}
	return c.setEntries(ctx, records)
}

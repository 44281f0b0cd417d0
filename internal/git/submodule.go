package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// submodule is a submodule's folder in a worktree. It is filled from the user's
// copy, so that builds work with no network, but no snapshot holds its files.
type submodule struct {
	checkout
	path    string // relative to the worktree
	commit  string
	source  string // the git folder of the user's copy; "" when they lack it or the commit
	present bool   // the folder is there, and no link leads to it
}

func (s submodule) filled() bool { return s.present && s.source != "" && exists(s.index) }

// eachSubmodule visits the worktree's submodules, each before those inside it.
func (w *Worktree) eachSubmodule(ctx context.Context, visit func(submodule) error) error {
	return w.submodulesOf(ctx, w.files, "", visit)
}

func (w *Worktree) submodulesOf(ctx context.Context, parent checkout, prefix string, visit func(submodule) error) error {
	// An index stores each mode as four bytes. Where a submodule's do not occur, there is no need to ask git.
	if data, err := os.ReadFile(parent.index); err != nil || !bytes.Contains(data, []byte{0, 0, 0xe0, 0}) {
		return err
	}
	index, err := parent.git.readIndex(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(index, func(_ string, e indexEntry) bool { return !e.isSubmodule() })
	for _, name := range slices.Sorted(maps.Keys(index)) {
		s, err := w.submodule(ctx, path.Join(prefix, name), index[name].id)
		if err == nil {
			err = visit(s)
		}
		if err == nil && s.filled() {
			err = w.submodulesOf(ctx, s.checkout, s.path, visit)
		}
		if err != nil {
			return fmt.Errorf("submodule %q: %w", name, err)
		}
	}
	return nil
}

func (w *Worktree) submodule(ctx context.Context, name, commit string) (submodule, error) {
	s := submodule{path: name, commit: commit, present: true}
	for dir := range parents(name + "/") {
		s.present = s.present && isDir(filepath.Join(w.Dir, dir))
	}
	git := w.repo.git
	if exists(filepath.Join(w.repo.Root, name, ".git")) {
		own, err := w.repo.inSubmodule(ctx, name)
		var out string
		if err == nil {
			out, err = own.run(ctx,
				"rev-parse", "--path-format=absolute", "--git-common-dir", "--verify", commit+"^{commit}")
		}
		if err == nil {
			git = own
			s.source, _, _ = strings.Cut(out, "\n")
		}
	}
	index := filepath.Join(w.state, "index-"+digest(name))
	s.checkout = newCheckout(git.config(everyChange...), s.source, filepath.Join(w.Dir, name), index)
	return s, context.Cause(ctx)
}

// inSubmodule returns the engine's command for the user's copy of a submodule, which has filters of its own.
func (r *Repo) inSubmodule(ctx context.Context, name string) (command, error) {
	dir := filepath.Join(r.Root, name)
	git := r.user.neutral().on(filepath.Join(dir, ".git"), dir)
	settings, err := git.settingsThatRun(ctx)
	return git.filtersFrom(dir, settings), err
}

// reset makes the folder what the submodule's commit holds, or empty when the user lacks that. kept is relative to the worktree.
func (s submodule) reset(ctx context.Context, kept []string) error {
	if !s.present {
		return errors.New("its folder is missing")
	}
	var keep []string
	for _, name := range kept {
		if inside, ok := strings.CutPrefix(name, s.path+"/"); ok {
			keep = append(keep, inside)
		}
	}
	if s.source != "" {
		if err := s.checkout.reset(ctx, s.commit, keep); err != nil {
			return err
		}
		return s.handOver()
	}
	names, err := children(s.dir, ".")
	if err == nil {
		names, err = newPathSet(keep).outside(s.dir, names)
	}
	return errors.Join(err, removeEach(s.dir, names))
}

// handOver makes the folder a repository that borrows the user's objects, so
// that `git submodule update` in a setup command finds nothing to fetch.
func (s submodule) handOver() error {
	gitDir := filepath.Join(s.dir, ".git")
	if err := removeAll(gitDir); err != nil {
		return err
	}
	config := "[core]\nrepositoryformatversion = 0"
	if len(s.commit) > 40 {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256"
	}
	return errors.Join(
		borrowObjects(gitDir, s.source),
		writeLine(gitDir, "config", config),
		writeLine(gitDir, "HEAD", s.commit),
		copyIndex(s.index, filepath.Join(gitDir, "index")))
}

// Stranded lists the member's edits that no snapshot can hold: those inside submodules. The next Reset discards them.
func (w *Worktree) Stranded(ctx context.Context) ([]string, error) {
	kept, err := w.kept()
	if err != nil {
		return nil, err
	}
	var setupEnded time.Time
	if info, err := os.Stat(w.excludedFile()); err == nil {
		setupEnded = info.ModTime()
	}
	excluded := newPathSet(kept)
	var stranded []string
	err = w.eachSubmodule(ctx, func(s submodule) error {
		names, err := s.edited(ctx)
		for _, name := range names {
			name = path.Join(s.path, name)
			if !excluded.covers(name) {
				stranded = append(stranded, name)
			} else if info, err := os.Lstat(filepath.Join(w.Dir, name)); err == nil && !s.filled() && info.ModTime().After(setupEnded) {
				stranded = append(stranded, name) // setup fetched this submodule, so only the time tells an edit
			}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("inspect worktree %q: %w", w.Dir, err)
	}
	slices.Sort(stranded)
	return stranded, nil
}

// edited lists the paths in the submodule that reset did not put there as they are.
func (s submodule) edited(ctx context.Context) ([]string, error) {
	switch {
	case !s.present:
		return []string{"."}, nil
	case !s.filled():
		names, err := filesIn(s.dir, ".")
		return slices.DeleteFunc(names, newSieve(s.dir, pathSet{}).isRewritten), err
	}
	if err := s.unlock(); err != nil {
		return nil, err
	}
	// A file that was only touched is no edit.
	if err := s.git.do(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return nil, err
	}
	found, err := s.scan(ctx)
	if err == nil {
		found, err = s.withoutLitter(ctx, found, nil)
	}
	return slices.Concat(found.changed, found.removed, found.added, found.repositories), err
}

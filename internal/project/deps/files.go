package deps

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"agent-team/internal/store"
)

// Files is a run's copy of single files of the owner's.
type Files struct {
	Dir   string
	Names []string // from Dir, and from the top of the checkout
}

// installersFiles names the set of Installed.Files.
const installersFiles = "installed"

func (s *stock) setDir(set string) string { return filepath.Join(s.Dir, "files-"+digest(set)) }

// KeepFiles returns the run's copy of a set of files, which list names in the checkout. It is taken once for each
// command, so an edit reaches a resume. A file that the owner has removed since an earlier command stays.
func (in *Installed) KeepFiles(ctx context.Context, set string, list func() ([]string, error)) (Files, error) {
	s := in.stock
	s.mu.Lock()
	defer s.mu.Unlock()
	if kept, ok := s.sets[set]; ok && (len(kept.Names) == 0 || isDir(kept.Dir)) {
		return kept, nil
	}
	dir := s.setDir(set)
	staging := dir + ".new"
	defer os.RemoveAll(staging)
	err := in.copySet(ctx, list, staging)
	if err == nil && isDir(staging) {
		err = replaceFiles(dir, staging)
	}
	if err != nil {
		return Files{}, err
	}
	s.sets[set] = Files{dir, namesIn(dir)}
	return s.sets[set], nil
}

// copySet copies the files again when they changed meanwhile. Some always do, such as a
// database that the owner's server writes, so the last try counts however it went.
func (in *Installed) copySet(ctx context.Context, list func() ([]string, error), staging string) error {
	const tries = 3
	for try := 1; ; try++ {
		names, err := list()
		if err == nil {
			err = os.RemoveAll(staging)
		}
		if err != nil || len(names) == 0 {
			return err
		}
		before := in.stampOfFiles(names)
		for _, name := range names {
			err := copyEntry(filepath.Join(in.root, name), filepath.Join(staging, name))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		names, err = list()
		if err != nil || in.stampOfFiles(names) == before || try == tries {
			return err
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func (in *Installed) stampOfFiles(names []string) (stamp uint64) {
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(in.root, name)); err == nil {
			stamp += stampOf(name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

// copyEntry copies a file or a link as it is.
func copyEntry(from, to string) error {
	if err := store.MakeDir(filepath.Dir(to)); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	return copyFile(from, to, false)
}

// replaceFiles puts staging in the place of dir, with each file of dir that it has room for.
func replaceFiles(dir, staging string) error {
	root, err := os.OpenRoot(filepath.Dir(dir)) // a copied link may lead back to the owner's files
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range namesIn(dir) {
		old, carried := filepath.Join(filepath.Base(dir), name), filepath.Join(filepath.Base(staging), name)
		if root.MkdirAll(filepath.Dir(carried), 0o700) == nil {
			_ = root.Link(old, carried) // it fails where the owner has a newer one
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

// namesIn lists the files and links in a folder, which may be missing.
func namesIn(dir string) (names []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names
}

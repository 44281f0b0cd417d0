package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

func children(root, dir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = path.Join(dir, e.Name())
	}
	return names, err
}

// filesIn lists the files and links below dir, less the git data of any repository there.
func filesIn(root, dir string) ([]string, error) {
	var names []string
	err := filepath.WalkDir(filepath.Join(root, dir), func(file string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.Name() == ".git" && d.IsDir():
			return fs.SkipDir
		case d.Name() != ".git" && storable(d.Type()):
			names = append(names, strings.TrimPrefix(file, root+"/"))
		}
		return nil
	})
	return names, err
}

// storable reports whether git can hold a file of this type.
func storable(mode fs.FileMode) bool { return mode.IsRegular() || mode&fs.ModeSymlink != 0 }

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// isDir is false for a link to a folder.
func isDir(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.IsDir()
}

// isRegular is false for a link to a file.
func isRegular(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular()
}

// removeAll is os.RemoveAll that also gets through read-only folders, such as Go's module cache.
func removeAll(file string) error {
	if os.RemoveAll(file) == nil {
		return nil
	}
	makeWritable(file)
	return os.RemoveAll(file)
}

// makeWritable opens every folder under dir to its owner. The step that needed a folder reports a failure.
func makeWritable(dir string) {
	_ = filepath.WalkDir(dir, func(file string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			if info, err := d.Info(); err == nil && info.Mode().Perm()&0o700 != 0o700 {
				_ = os.Chmod(file, info.Mode()|0o700)
			}
		}
		return nil
	})
}

// ensureFile makes file hold one line. It replaces whatever else is there atomically, and never writes through a link.
func ensureFile(file, line string) error {
	line += "\n"
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(line)) {
		if data, err := os.ReadFile(file); err == nil && string(data) == line {
			return nil
		}
	}
	if isDir(file) {
		if err := removeAll(file); err != nil {
			return err
		}
	}
	return renameio.WriteFile(file, []byte(line), 0o644,
		renameio.WithTempDir(filepath.Dir(file)), renameio.WithStaticPermissions(0o644))
}

// writeLine creates the file name under root, and the folders that lead to it.
func writeLine(root, name, line string) error {
	file := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(line+"\n"), 0o666)
}

// removeEach removes names under root, and goes on after a failure.
func removeEach(root string, names []string) error {
	var errs []error
	for _, name := range names {
		errs = append(errs, removeAll(filepath.Join(root, name)))
	}
	return errors.Join(errs...)
}

// nameSome quotes the first few paths for a message.
func nameSome(paths []string) string {
	const most = 5
	quoted := make([]string, min(most, len(paths)))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%q", paths[i])
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(paths)-most)
	}
	return strings.Join(quoted, ", ")
}

package memory

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"agent-team/internal/sanitize"
)

const (
	// limit is the most bytes that the engine lets a file grow to, and that a brief carries.
	limit = 8000
	// readLimit is far above what a person would add by hand. A larger file is left alone.
	readLimit = 256 << 10
	// logPrefix begins each line that is stored in place of a summary.
	logPrefix = "- run "
)

// file is one memory, by its path from the top of the project.
type file struct{ project, path string }

// open refuses any link on the way, since the repository's author chose where it leads.
func (f file) open() (*os.Root, error) {
	root, err := os.OpenRoot(f.project)
	if err != nil {
		return nil, err
	}
	for name := f.path; name != "."; name = path.Dir(name) {
		if info, err := root.Lstat(name); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return nil, errors.Join(fmt.Errorf("%s is a link or a special file", name), root.Close())
		}
	}
	return root, nil
}

// read returns "" when there is no file yet.
func (f file) read() (string, error) {
	root, err := f.open()
	if err != nil {
		return "", err
	}
	defer root.Close()
	source, err := root.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer source.Close()
	return sanitize.Read(source, readLimit)
}

// write replaces the file in one move.
func (f file) write(text string) error {
	root, err := f.open()
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(f.path), 0o755); err != nil {
		return err
	}
	draft := f.path + "." + rand.Text()
	out, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = out.WriteString(text)
	if err = errors.Join(err, out.Sync(), out.Close()); err == nil {
		err = root.Rename(draft, f.path)
	}
	if err != nil {
		_ = root.Remove(draft) // the first error is the one to tell
	}
	return err
}

// update returns the file's next text. was is what the run began with and now what is there:
// lines added since are kept, and lines removed since stay out. Without a summary, log is added.
// To fit the limit it drops old log lines and the end of a summary, and never what a person wrote.
func update(was, now, summary string, log []string) string {
	old, current := lines(was), lines(now)
	if summary == "" {
		next := current
		for _, line := range log {
			if !slices.Contains(next, line) {
				next = append(next, line)
			}
		}
		for size(next) > limit {
			i := slices.IndexFunc(next, func(line string) bool { return strings.HasPrefix(line, logPrefix) })
			if i < 0 {
				break
			}
			next = slices.Delete(next, i, i+1)
		}
		return strings.Join(next, "\n") + "\n"
	}
	added := slices.DeleteFunc(slices.Clone(current), func(line string) bool { return line == "" || slices.Contains(old, line) })
	next := slices.DeleteFunc(lines(head(summary, max(0, limit-size(added)-1))), func(line string) bool {
		return slices.Contains(added, line) || line != "" && slices.Contains(old, line) && !slices.Contains(current, line)
	})
	return strings.Join(append(next, added...), "\n") + "\n"
}

// head is as much of text as fits in n bytes, in whole lines where it has more than one.
func head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	if end := strings.LastIndexByte(text[:n], '\n'); end > 0 {
		n = end
	}
	return strings.ToValidUTF8(text[:n], "")
}

func lines(text string) []string {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

func size(lines []string) (n int) {
	for _, line := range lines {
		n += len(line) + 1
	}
	return n
}

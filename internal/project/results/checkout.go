package results

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"agent-team/internal/lazy"
)

const (
	maxFile   = 64 << 20
	maxScript = 256 << 10
	// clockLag is how far the clock that stamps files may be behind time.Now.
	clockLag = 20 * time.Millisecond
)

// checkout reads the files of the folder in which a command ran, and none outside it.
type checkout struct {
	root    *os.Root // It is nil when the folder cannot be opened, and then there are no files.
	paths   []string // The folder's path without links, and as it was given.
	began   time.Time
	located map[[2]string]string
}

func openCheckout(r Run) *checkout {
	c := &checkout{began: r.Began, located: map[[2]string]string{}}
	c.root, _ = os.OpenRoot(r.Root)
	resolved, _ := filepath.EvalSymlinks(r.Root)
	for _, folder := range []string{resolved, filepath.Clean(r.Root)} {
		if filepath.IsAbs(folder) && folder != "/" {
			c.paths = append(c.paths, folder)
		}
	}
	// The fresh folder has a stamp of the files' clock from after every earlier command.
	info, err := os.Stat(r.Dir)
	if err == nil && info.ModTime().Before(r.Began) && r.Began.Sub(info.ModTime()) < clockLag {
		c.began = info.ModTime()
	}
	return c
}

func (c *checkout) Close() {
	if c.root != nil {
		_ = c.root.Close() // Nothing was written.
	}
}

// file returns the facts of a regular file, or nil. Reading a named pipe would never end.
func (c *checkout) file(name string) fs.FileInfo {
	if c.root == nil {
		return nil
	}
	info, err := c.root.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

// text returns the first of the files in dir that can be read, or "".
func (c *checkout) text(dir string, names ...string) string {
	for _, name := range names {
		name = c.join(dir, name)
		info := c.file(name)
		if info == nil || info.Size() > maxFile {
			continue
		}
		data, err := c.root.ReadFile(name)
		if err == nil {
			return string(data)
		}
	}
	return ""
}

// script returns the text of a program, or "" for one that is compiled.
func (c *checkout) script(dir, name string) string {
	info := c.file(c.join(dir, name))
	if info == nil || info.Size() > maxScript {
		return ""
	}
	text := c.text(dir, name)
	if strings.Contains(text, "\x00") {
		return ""
	}
	return text
}

// join returns the path from the root of a name that a process in dir uses.
func (c *checkout) join(dir, name string) string {
	if !path.IsAbs(name) {
		return path.Join(dir, name)
	}
	for _, folder := range c.paths {
		rest, inside := strings.CutPrefix(name+"/", folder+"/")
		if inside {
			return path.Clean(rest)
		}
	}
	return name
}

// fresh reports whether the command wrote the file.
func (c *checkout) fresh(name string) bool {
	info := c.file(name)
	return info != nil && !info.ModTime().Before(c.began)
}

// locate returns the path from the root of a file that a runner in dir named, or "" if there is none.
// An import path begins with the module's name, which is not a folder.
func (c *checkout) locate(dir, name string, importPath bool) string {
	if name == "" {
		return ""
	}
	key := [2]string{dir, name}
	found, known := c.located[key]
	if known {
		return found
	}
	for name != "" && found == "" {
		if c.file(c.join(dir, name)) != nil {
			found = c.join(dir, name)
		}
		if !importPath {
			break
		}
		_, name, _ = strings.Cut(name, "/")
	}
	c.located[key] = found
	return found
}

// objectAddress is in the text by which Python and Ruby describe an object.
var objectAddress = lazy.Regexp(`( at |\w:)0x[0-9a-f]{8,}`)

// portable removes from a test's name what differs between two checkouts or two runs.
func (c *checkout) portable(name string) string {
	for _, folder := range c.paths {
		name = strings.ReplaceAll(name, folder+"/", "")
		name = strings.ReplaceAll(name, folder, ".")
	}
	if strings.Contains(name, "0x") {
		name = objectAddress.ReplaceAllString(name, "${1}0x")
	}
	return name
}

// reports returns the TEST-*.xml files whose folders match the pattern.
func (c *checkout) reports(folder *lazy.Pattern) []string {
	if c.root == nil {
		return nil
	}
	var names []string
	// A report in a folder that cannot be read is missed, and then the runner's failures are not explained.
	_ = fs.WalkDir(c.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != "." && hasPrefix(entry.Name(), ".", "node_modules"):
			return fs.SkipDir
		case entry.IsDir() && strings.HasSuffix(entry.Name(), "classes"):
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), "TEST-") && path.Ext(name) == ".xml" && folder.MatchString(path.Dir(name)):
			names = append(names, name)
		}
		return nil
	})
	return names
}

package guidance

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Versions tells, by path, what a project's sources hold. It has no copy of them, since settings can hold keys.
type Versions map[string]Version

// Version is one file's.
type Version struct {
	Digest    string `json:"digest"`              // "" when there is no such file
	Committed bool   `json:"committed,omitempty"` // every worktree starts with it
}

// VersionsOf reads the named files, and those that they bring in. read returns fs.ErrNotExist for no file.
func VersionsOf(names []string, read func(name string) ([]byte, error)) (Versions, error) {
	versions := Versions{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if _, seen := versions[name]; seen || !filepath.IsLocal(name) {
			continue
		}
		text, err := read(name)
		if errors.Is(err, fs.ErrNotExist) {
			versions[name] = Version{}
			continue
		}
		if err != nil {
			return nil, err
		}
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) // git may have checked it out with either ending
		versions[name] = Version{Digest: fmt.Sprintf("%x", sha256.Sum256(text))}
		queue = append(queue, broughtIn(name, string(text))...)
	}
	return versions, nil
}

// broughtIn lists what a file imports or, for settings, the words of the commands of their hooks and servers, and the
// instruction files that they name. Many are no files.
func broughtIn(name, text string) (names []string) {
	if path.Ext(name) == ".md" {
		for _, imported := range Imports(text) {
			names = append(names, path.Join(path.Dir(name), imported))
		}
	}
	if !strings.HasPrefix(path.Ext(name), ".json") {
		return names
	}
	values := regexp.MustCompile(`"(?:command|bash|args|fileName)"\s*:\s*("(?:[^"\\]|\\.)*"|\[[^\]]*\])`)
	// A path may start with a variable that holds the project's root.
	words := regexp.MustCompile(`(?:\$\{?\w+\}?[\\"]*/)?([\w./-]+)`)
	for _, value := range values.FindAllStringSubmatch(text, -1) {
		for _, word := range words.FindAllStringSubmatch(value[1], -1) {
			names = append(names, path.Clean(word[1]))
		}
	}
	return names
}

// Altered returns a source that dir has otherwise than the owner's versions, or has lost. It is "" when there is none.
func (v Versions) Altered(dir string, sources Sources) string {
	names := append(sources.AtRoot(dir), Nested(dir, sources.Names...)...)
	for name, version := range v {
		if version.Committed && sources.Has(name) {
			names = append(names, name)
		}
	}
	here, _ := VersionsOf(names, func(name string) ([]byte, error) { return readSource(filepath.Join(dir, name)) })
	for _, name := range slices.Sorted(maps.Keys(here)) {
		isExpected := here[name].Digest != "" || v[name].Committed
		if isExpected && here[name].Digest != v[name].Digest {
			return name
		}
	}
	return ""
}

// readSource has no error but fs.ErrNotExist. What cannot be read, such as a pipe, is given a text that no owner has.
func readSource(file string) ([]byte, error) {
	const longest = 16 << 20
	info, err := os.Stat(file)
	if err != nil || info.IsDir() {
		return nil, fs.ErrNotExist
	}
	if info.Mode().IsRegular() && info.Size() <= longest {
		if text, err := os.ReadFile(file); err == nil {
			return text, nil
		}
	}
	return []byte("unreadable: " + file), nil
}

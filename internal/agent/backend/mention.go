package backend

import (
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/proc"
)

// Unmention keeps a CLI from attaching the files that a prompt mentions as "@path": each "@" for which
// attaches accepts a reading of what follows is replaced with escaped. Every other "@" is left as it is,
// so that a diff's hunk headers, annotations and addresses arrive unchanged.
func Unmention(prompt, escaped string, attaches func(path string) bool) string {
	known := map[string]bool{"": false}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(prompt, "@")
		if out.WriteString(before); !found {
			return out.String()
		}
		sign := "@"
		for _, path := range readings(after) {
			if _, ok := known[path]; !ok {
				known[path] = attaches(path)
			}
			if known[path] {
				sign = escaped
			}
		}
		out.WriteString(sign)
		prompt = after
	}
}

// readings lists the paths that the text after an "@" could be taken to start with.
func readings(text string) []string {
	const longestPath = 1024
	upTo := func(text, ends string) string {
		if i := strings.IndexAny(text, ends); i >= 0 {
			return text[:i]
		}
		return text
	}
	text = strings.TrimLeft(text[:min(len(text), longestPath)], " \t\r\n")
	word := upTo(strings.ReplaceAll(text, `\ `, "\x00"), " \t\r\n")
	word = strings.NewReplacer("\x00", " ", `\`, "").Replace(word)
	bare := strings.TrimRight(upTo(word, ",;!?()[]{}\"'`"), ".")
	paths := []string{word, bare, upTo(bare, ":#")} // the last without a range of lines
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		paths = append(paths, upTo(quoted, "\"\n"))
	}
	return paths
}

// Stat describes the file that a path in the prompt names, or returns nil.
func (r Request) Stat(path string) os.FileInfo {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(proc.Getenv(r.Env, "HOME"), rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(r.Dir, path)
	}
	info, _ := os.Stat(path)
	return info
}

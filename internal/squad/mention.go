package squad

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

// maxNamed keeps a ticket readable when a whole tree fails to build.
const maxNamed = 50

// mention is a word that may be a path, and the line number after it as Go, tsc or Python would write it.
var mention = lazy.Regexp(`([\pL\pN_./@%+~\[\]-]+)(:\d|\(\d+,|", line \d)?`)

// installed are the folders of other people's code, whose file names may equal the project's.
var installed = []string{
	"/node_modules/", "/site-packages/", "/dist-packages/", "/lib/python",
	"/pkg/mod/", "/go/src/", "/libexec/src/", "/.cargo/",
}

// namedFiles lists the files of a tree that output names, sorted.
func namedFiles(files []string, output string) []string {
	byBase := map[string][]string{}
	for _, file := range files {
		byBase[path.Base(file)] = append(byBase[path.Base(file)], file)
	}
	var named []string
	for _, m := range mention.FindAllStringSubmatch(output, -1) {
		word := strings.TrimRight(m[1], ".]")
		if strings.HasPrefix(word, "///") { // what follows "file:"
			if decoded, err := url.PathUnescape(word); err == nil {
				word = decoded
			}
		} else if strings.HasPrefix(word, "//") {
			continue // any other address
		}
		word = path.Clean(strings.TrimPrefix(word, "["))
		file := locate(word, m[2] != "", byBase[path.Base(word)])
		if file != "" && len(named) < maxNamed && !slices.Contains(named, file) {
			named = append(named, file)
		}
	}
	slices.Sort(named)
	return named
}

// locate picks, from the files of one base name, the one that word means, or "".
func locate(word string, hasLine bool, namesakes []string) string {
	if len(namesakes) == 0 || !hasLine && !strings.ContainsAny(word, "./") {
		return ""
	}
	for strings.HasPrefix(word, "../") {
		word = word[len("../"):]
	}
	var longest string
	var below []string
	for _, file := range namesakes {
		// An absolute path, or a module's, has the tree's path at its end.
		if root, ok := strings.CutSuffix("/"+word, "/"+file); ok && len(file) > len(longest) && !isInstalled(root) {
			longest = file
		}
		// A test runner that started in a folder leaves that folder out.
		if strings.HasSuffix(file, "/"+word) {
			below = append(below, file)
		}
	}
	switch {
	case longest == word:
		return word
	case len(below) == 1 && (hasLine || strings.Contains(word, "/")):
		return below[0]
	}
	return longest
}

func isInstalled(dir string) bool {
	return slices.ContainsFunc(installed, func(mark string) bool { return strings.Contains(dir+"/", mark) })
}

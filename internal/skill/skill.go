// Package skill finds a skill by name in the folders that agent CLIs read, so
// that a member of any vendor can be given its text.
package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/sanitize"
)

// maxBytes is several times what the format advises for a skill.
const maxBytes = 64 << 10

// folders hold skills, in a project and in the user's home alike.
func folders() []string {
	list := []string{".agents/skills"}
	for _, about := range catalog.All() {
		if about.Skills != "" {
			list = append(list, about.Skills)
		}
	}
	return list
}

// Find returns the body of a skill's SKILL.md, without its frontmatter. The
// project's comes before the user's, and either folder may be "".
func Find(name, project, userHome string) (text string, err error) {
	if name == "" || strings.HasPrefix(name, ".") || strings.ContainsAny(name, "/\\\x00") {
		return "", fmt.Errorf("%.64q is not the name of a skill", name)
	}
	for _, root := range []string{project, userHome} {
		for _, folder := range folders() {
			if root == "" {
				break
			}
			file := filepath.Join(root, folder, name, "SKILL.md")
			text, err := read(file, root, root != userHome)
			switch {
			case err == nil:
				return text, nil
			case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
				return "", fmt.Errorf("read the skill %q: %w", name, err)
			}
		}
	}
	return "", fmt.Errorf("no skill is called %.64q in %s, of the project or your home", name, strings.Join(folders(), ", "))
}

// read refuses a project's link that leads out of root: the repository's author chose it, and the text goes to a model.
func read(file, root string, confined bool) (string, error) {
	target, err := filepath.EvalSymlinks(file)
	if err != nil {
		return "", err
	}
	root, _ = filepath.EvalSymlinks(root) // it lies on the way to file
	if inside, err := filepath.Rel(root, target); confined && (err != nil || !filepath.IsLocal(inside)) {
		return "", fmt.Errorf("%s leads out of the project", file)
	}
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", file)
	}
	f, err := os.Open(target)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := sanitize.Read(f, maxBytes)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	if text = body(text); text == "" {
		return "", fmt.Errorf("%s has no instructions", file)
	}
	return text, nil
}

func body(text string) string {
	lines := strings.Split(text, "\n")
	isRule := func(line string) bool { return strings.TrimSpace(line) == "---" }
	if end := slices.IndexFunc(lines[1:], isRule); isRule(lines[0]) && end >= 0 {
		lines = lines[end+2:]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/proc"
	"agent-team/internal/project/deps"
)

var (
	absenceWords = regexp.MustCompile(`(?i).*(no such file|not ?found|ENOENT|not exist|n't exist|missing|no module named|no matching files|` +
		`(can ?not|can't|could ?not|couldn't|failed to|unable to) (find|open|load|read|resolve|stat|locate|access|import)).*`)
	unsetWords  = regexp.MustCompile(`(?i).*(KeyError|(not|n't) (set|defined|found|provided|configured)|unset|unbound|missing|required|must be (set|provided)).*`)
	pathLike    = regexp.MustCompile(`[\w.@+/-]+`)
	dotenvName  = regexp.MustCompile(`^\.env(\..+)?$|\.env$`)
	dotenvEntry = regexp.MustCompile(`(?m)^(?:export +)?([A-Z][A-Z0-9_]{3,}) *=`)
)

// missingFile returns the ignored file of the owner's checkout that a failed command seems to want and the worktree lacks, or "".
func (w *Workspace) missingFile(ctx context.Context, command, output string) (string, error) {
	ignored, err := w.repo.IgnoredNames(ctx)
	if err != nil {
		return "", err
	}
	ignored = slices.DeleteFunc(ignored, func(name string) bool { return deps.IsInstalled(w.start.Project, name) })
	complaints := strings.Join(absenceWords.FindAllString(output, 50), "\n")
	complaints = strings.ReplaceAll(complaints, w.Dir+"/", "")
	if strings.TrimSpace(output) == "" { // such as test -f
		complaints = command
	}
	for _, mention := range engine.Distinct(pathLike.FindAllString(complaints, -1)) {
		if program := w.programInCheckout(mention); program != "" && !w.has(program) {
			return program, nil
		}
		for _, name := range ignored {
			if file := w.ignoredFile(name, mention); file != "" && !w.has(file) {
				return file, nil
			}
		}
	}
	for _, name := range ignored {
		if dotenvName.MatchString(path.Base(name)) && !w.has(name) && w.definesAnyOf(name, output) {
			return name, nil
		}
	}
	return "", nil
}

// programInCheckout returns the file of the checkout that the owner's PATH has for the name, or "".
func (w *Workspace) programInCheckout(name string) string {
	found, _ := proc.Find(filepath.Base(name), "", w.world.Env) // "" when there is none
	if inside, ok := strings.CutPrefix(found, w.start.Project+"/"); ok && !deps.IsInstalled(w.start.Project, filepath.Dir(filepath.Dir(inside))) {
		return inside
	}
	return ""
}

// ignoredFile returns the owner's file that the mention stands for, if that is the ignored file name or lies in the ignored folder name.
// A mention is relative to any folder, and a module's leaves out the extension or has dots for slashes.
func (w *Workspace) ignoredFile(name, mention string) string {
	mention = path.Clean("/" + strings.TrimRight(mention, "."))
	if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
		_, inside, found := strings.Cut(mention, "/"+path.Base(folder)+"/")
		if _, err := os.Lstat(filepath.Join(w.start.Project, folder, inside)); found && err == nil {
			return path.Join(folder, inside)
		}
		return ""
	}
	whole, module := "/"+name, "/"+strings.TrimSuffix(name, path.Ext(name))
	isModule := slices.Contains([]string{".py", ".js", ".cjs", ".mjs", ".ts", ".json", ".rb"}, path.Ext(name))
	named := strings.ContainsAny(mention[1:], "./_-") // a plain word of the message is no file
	switch {
	case named && strings.HasSuffix(whole, mention):
		return name
	case named && isModule && (strings.HasSuffix(module, mention) || strings.HasSuffix(module, strings.ReplaceAll(mention, ".", "/"))):
		return name
	}
	return ""
}

// definesAnyOf reports whether the owner's dotenv file sets a variable that is otherwise unset, and whose absence the output complains of.
func (w *Workspace) definesAnyOf(dotenv, output string) bool {
	data, _ := os.ReadFile(filepath.Join(w.start.Project, dotenv)) // one that cannot be read sets nothing
	complaints := strings.Join(unsetWords.FindAllString(output, 50), "\n")
	words := pathLike.FindAllString(strings.ReplaceAll(complaints, ".", " "), -1)
	return slices.ContainsFunc(dotenvEntry.FindAllStringSubmatch(string(data), -1), func(entry []string) bool {
		return strings.Contains(entry[1], "_") && !proc.AnySet(w.world.Env, entry[1]) && slices.Contains(words, entry[1])
	})
}

func (w *Workspace) has(name string) bool {
	_, err := os.Lstat(filepath.Join(w.Dir, name))
	return err == nil
}

// removeFile deletes a file or a folder of the worktree, and follows no link out of it.
func (w *Workspace) removeFile(name string) error {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(name)
}

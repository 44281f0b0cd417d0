package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/lazy"
	"agent-team/internal/proc"
	"agent-team/internal/project/deps"
)

var (
	absenceWords = lazy.Regexp(`(?i).*(no such file|not ?found|ENOENT|not exist|n't exist|missing|` +
		`no module named|no matching files|no directory|` +
		`(can ?not|can't|could ?not|couldn't|failed to|unable to) ` +
		`(find|open|load|read|resolve|stat|locate|access|import)).*`)
	pathLike = lazy.Regexp(`[\w.@+/-]+`)
	// A program that gives its own name before it complains of something else is not what is missing.
	speaker = lazy.Regexp(`(?im)^\S+: (line \d+: |\d+: )?(\S.*: |no module named)`)
	// notSource are the files that may speak of a setting without any program reading it there.
	notSource = lazy.Regexp(`(?i)\.(md|mdx|rst|txt|adoc|ya?ml|lock|map|d\.ts|min\.js)$|-lock\.json$|` +
		`(^|/)(\.\w+ignore|\.env[^/]*|Dockerfile[^/]*|README)$`)
)

// buildFolders hold what is made from the source. With a copy of one, a gate would test the owner's build.
var buildFolders = []string{"build", "dist", "out", "target", ".next", ".nuxt", ".output", ".svelte-kit"}

func isBuilt(name string) bool {
	parts := strings.Split(name, "/")
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(buildFolders, part) })
}

// search looks for what a failed command needs among the files that the owner's checkout has and git ignores.
type search struct {
	checkout, worktree string
	env                []string // the owner's
	ignored            []string // as git lists them: one that ends in a slash is a folder
	declined           []string // what the owner does not want copied
	command, output    string
	beforeWork         bool // the command is the project's, and failed on files that hold none of the work

	grep func(patterns []string) ([]git.Match, error) // in the files that the command ran on
}

func (w *Workspace) newSearch(ctx context.Context, check journal.Check, output string) (*search, error) {
	ignored, err := w.repo.IgnoredNames(ctx)
	if err != nil {
		return nil, err
	}
	answers, err := ReadCopyAnswers(w.world.Home, w.start.Project)
	if err != nil {
		return nil, err
	}
	files := cmp.Or(w.last, w.project.Untouched())
	isInstalled := func(name string) bool { return isInstalledIn(w.start.Project, name) }
	return &search{
		checkout: w.start.Project, worktree: w.Dir, env: w.world.Env,
		ignored: slices.DeleteFunc(ignored, isInstalled), declined: answers.No,
		command: check.Command, output: output,
		beforeWork: w.job == journal.Baseline && !check.Setup && files.Tree == w.project.Untouched().Tree,
		grep:       func(patterns []string) ([]git.Match, error) { return w.repo.Grep(ctx, files.Commit, patterns) },
	}, nil
}

// isInstalledIn also looks at the folders above, since git lists the parts of a virtualenv that ignores itself.
func isInstalledIn(checkout, name string) bool {
	for name = path.Clean(name); name != "."; name = path.Dir(name) {
		if deps.IsInstalled(checkout, name) {
			return true
		}
	}
	return false
}

// named returns the files and folders that the failure itself points at.
func (s *search) named() ([]string, error) {
	mentions := s.mentions()
	files, err := s.inSetFolders(mentions)
	for _, mention := range mentions {
		files = append(files, s.programInCheckout(mention))
		for _, name := range s.ignored {
			files = append(files, s.ignoredFile(name, mention))
		}
	}
	return s.wanted(append(files, s.dotenvsComplainedOf()...)), err
}

// wanted keeps the names that the worktree lacks, that a copy would bring, and that the owner has not declined.
func (s *search) wanted(names []string) []string {
	const most = 20
	var files []string
	for _, name := range engine.Distinct(names) {
		covers := func(other string) bool {
			return other == name || strings.HasSuffix(other, "/") && strings.HasPrefix(name, other)
		}
		if len(files) == most || slices.ContainsFunc(files, covers) || slices.ContainsFunc(s.declined, covers) {
			continue
		}
		if !exists(filepath.Join(s.worktree, name)) && holdsFile(filepath.Join(s.checkout, name)) {
			files = append(files, name)
		}
	}
	return files
}

// mentions returns the words of the lines that say that something is absent.
func (s *search) mentions() []string {
	complaints := strings.Join(absenceWords.FindAllString(s.output, 50), "\n")
	complaints = speaker.ReplaceAllString(strings.ReplaceAll(complaints, s.worktree+"/", "./"), "$2")
	if strings.TrimSpace(s.output) == "" { // such as test -f
		complaints = s.command
	}
	isThere := func(mention string) bool { return filepath.IsAbs(mention) && exists(mention) }
	return slices.DeleteFunc(engine.Distinct(pathLike.FindAllString(complaints, -1)), isThere)
}

// programInCheckout returns the file of the checkout that the owner's PATH has for the name, or "".
func (s *search) programInCheckout(name string) string {
	found, _ := proc.Find(filepath.Base(name), "", s.env) // "" when there is none
	inside, ok := strings.CutPrefix(found, s.checkout+"/")
	if ok && !isInstalledIn(s.checkout, inside) {
		return inside
	}
	return ""
}

// ignoredFile returns what the mention stands for, if that is the ignored name or lies in it.
// A mention is relative to any folder, and a module's leaves out the extension or has dots for slashes.
func (s *search) ignoredFile(name, mention string) string {
	isPath := strings.Contains(mention, "/")
	mention = path.Clean("/" + strings.TrimRight(mention, "."))
	if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
		_, inside, found := strings.Cut(mention, "/"+path.Base(folder)+"/")
		switch {
		case found && exists(filepath.Join(s.checkout, folder, inside)):
			return path.Join(folder, inside)
		case isPath && strings.HasSuffix(mention, "/"+folder) && !isBuilt(folder):
			return name
		}
		return ""
	}
	whole, module := "/"+name, "/"+strings.TrimSuffix(name, path.Ext(name))
	isModule := slices.Contains([]string{".py", ".js", ".cjs", ".mjs", ".ts", ".json", ".rb"}, path.Ext(name))
	dotted := strings.ReplaceAll(mention, ".", "/")
	named := strings.ContainsAny(mention[1:], "./_-") // a plain word of the message is no file
	switch {
	case named && strings.HasSuffix(whole, mention):
		return name
	case named && isModule && (strings.HasSuffix(module, mention) || strings.HasSuffix(module, dotted)):
		return name
	}
	return ""
}

// grepSources is grep without the files that no program runs.
func (s *search) grepSources(patterns ...string) ([]git.Match, error) {
	matches, err := s.grep(patterns)
	return slices.DeleteFunc(matches, func(m git.Match) bool { return notSource.MatchString(m.File) }), err
}

// missingFault is the fault of a command that lacks the files. The verb says how sure that is.
func missingFault(verb string, files []string) *Fault {
	quoted := make([]string, len(files))
	for i, file := range files {
		quoted[i] = strconv.Quote(file)
	}
	f := &Fault{
		Kind: MissingFile, File: files[0], Files: files,
		Cause: fmt.Sprintf("it %s %s, which your checkout has and git ignores", verb, strings.Join(files, ", ")),
		Remedy: fmt.Sprintf("to give worktrees a copy, add %s to project.copy in .team/team.json, then: team trust",
			strings.Join(quoted, ", ")),
	}
	if slices.ContainsFunc(files, isBuilt) {
		f.Remedy = "if it is built from the source, name that command as project.setup; else, " + f.Remedy
	}
	return f
}

// holdsFile reports whether name is a file or a link, or a folder with one somewhere in it.
func holdsFile(name string) bool {
	info, err := os.Lstat(name)
	if err != nil || !info.IsDir() {
		return err == nil
	}
	entries, _ := os.ReadDir(name) // what cannot be read cannot be copied
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return holdsFile(filepath.Join(name, e.Name())) })
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func (w *Workspace) has(name string) bool { return exists(filepath.Join(w.Dir, name)) }

// removeFile deletes a file or a folder of the worktree, and follows no link out of it.
func (w *Workspace) removeFile(name string) error {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(name)
}

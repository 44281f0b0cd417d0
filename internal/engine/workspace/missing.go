package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/project/deps"
)

var (
	absenceWords = regexp.MustCompile(`(?i).*(no such file|not ?found|ENOENT|not exist|n't exist|missing|` +
		`no module named|no matching files|no directory|` +
		`(can ?not|can't|could ?not|couldn't|failed to|unable to) ` +
		`(find|open|load|read|resolve|stat|locate|access|import)).*`)
	pathLike = regexp.MustCompile(`[\w.@+/-]+`)
	// speaker matches the "program:" with which an error message begins, so that this name is not taken for the
	// missing file.
	speaker = regexp.MustCompile(`(?im)^\S+: (line \d+: |\d+: )?(\S.*: |no module named)`)
	// notSource matches files such as documents and lock files, which may mention a setting without being code that
	// reads it.
	notSource = regexp.MustCompile(`(?i)\.(md|mdx|rst|txt|adoc|ya?ml|lock|map|d\.ts|min\.js)$|-lock\.json$|` +
		`(^|/)(\.\w+ignore|\.env[^/]*|Dockerfile[^/]*|README)$`)
)

// buildFolders are the usual folders of build output. Copying one would make a gate test the user's build, and not
// the work.
var buildFolders = []string{"build", "dist", "out", "target", ".next", ".nuxt", ".output", ".svelte-kit"}

func isBuilt(name string) bool {
	parts := strings.Split(name, "/")
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(buildFolders, part) })
}

// search looks for the files that a failed command lacks, among those that the user has and git ignores.
type search struct {
	checkout, worktree string
	// env is the user's environment.
	env []string
	// ignored lists the user's ignored files as git prints them. A name that ends in a slash is a folder.
	ignored []string
	// declined lists the files that the user has said must not be copied.
	declined        []string
	command, output string
	// beforeWork says that the command is one of the project's gates, and failed on files without any work.
	beforeWork bool

	// grep searches the files that the command ran on.
	grep func(patterns []string) ([]git.Match, error)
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

// isInstalledIn reports whether the file is in a folder of installed packages. It tests each folder above the file
// too, because git lists a virtualenv's contents one by one if the virtualenv has its own .gitignore.
func isInstalledIn(checkout, name string) bool {
	for name = path.Clean(name); name != "."; name = path.Dir(name) {
		if deps.IsInstalled(checkout, name) {
			return true
		}
	}
	return false
}

// named returns the ignored files and folders that the failed command's output points at.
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

// wanted keeps only the names that are missing from the worktree, that hold at least one file in the user's
// directory, and that the user has not refused to have copied.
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

// mentions returns the words that might be file names, from the lines of output which say that something is
// missing.
func (s *search) mentions() []string {
	complaints := strings.Join(absenceWords.FindAllString(s.output, 50), "\n")
	complaints = speaker.ReplaceAllString(strings.ReplaceAll(complaints, s.worktree+"/", "./"), "$2")
	// A command such as test -f fails without output, so the names are taken from the command itself.
	if strings.TrimSpace(s.output) == "" {
		complaints = s.command
	}
	isThere := func(mention string) bool { return filepath.IsAbs(mention) && exists(mention) }
	return slices.DeleteFunc(engine.Distinct(pathLike.FindAllString(complaints, -1)), isThere)
}

// programInCheckout looks the name up on the user's PATH. If the program is inside their project, and not among its
// installed packages, it returns the path from the project's top. Otherwise it returns "".
func (s *search) programInCheckout(name string) string {
	// Find returns "" if there is no such program.
	found, _ := proc.Find(filepath.Base(name), "", s.env)
	inside, ok := strings.CutPrefix(found, s.checkout+"/")
	if ok && !isInstalledIn(s.checkout, inside) {
		return inside
	}
	return ""
}

// ignoredFile returns the ignored file that a word of the output refers to, if that is name or is inside the folder
// name. Otherwise it returns "". The word may be a path relative to any folder, or a module's name, which has no
// extension and may have dots for slashes.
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
	// A word without a dot, slash, dash or underscore is taken for prose, and not for a file's name.
	named := strings.ContainsAny(mention[1:], "./_-")
	switch {
	case named && strings.HasSuffix(whole, mention):
		return name
	case named && isModule && (strings.HasSuffix(module, mention) || strings.HasSuffix(module, dotted)):
		return name
	}
	return ""
}

// grepSources searches the files that the command ran on, leaving out documents and other files that are not code.
func (s *search) grepSources(patterns ...string) ([]git.Match, error) {
	matches, err := s.grep(patterns)
	return slices.DeleteFunc(matches, func(m git.Match) bool { return notSource.MatchString(m.File) }), err
}

// missingFault returns the fault of a command that lacks these ignored files. verb is "needs" or, for a guess, "may
// need".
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
	// The error is ignored, because a folder that cannot be read has nothing that could be copied.
	entries, _ := os.ReadDir(name)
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

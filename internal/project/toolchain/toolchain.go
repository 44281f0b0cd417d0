// Package toolchain reads a repository's manifests and proposes the commands that set up and test it.
//
// It starts no process, so what it returns is a guess until it has been run.
package toolchain

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/roster"
)

// Project is one thing that can be tested.
type Project struct {
	Tool  string // such as "go" or "pnpm"
	Dir   string // "." at the top
	Setup []roster.Command
	Test  roster.Command
	Else  *Project // another way to test it, for when this one does not pass

	Sources roster.Paths // the source and test files that Test is about, such as web/**/*.ts; none if it only builds

	onlyBuilds bool
}

// Family is the tool, with one name for all that test Python: which of those it is depends on the owner's machine.
func (p Project) Family() string {
	if slices.Contains([]string{"pip", "uv", "poetry"}, p.Tool) {
		return "python"
	}
	return p.Tool
}

// SetUpDespite reports whether the setup has done its job although the test ended with this code.
// pytest has 1 for tests that failed. With any other, the new virtualenv may lack what the owner's python3 has.
func (p Project) SetUpDespite(exit int) bool { return p.Tool != "pip" || exit == 1 }

// Ways lists the project and its alternatives, in the order to try them.
func (p Project) Ways() []Project {
	if p.Else == nil {
		return []Project{p}
	}
	return append([]Project{p}, p.Else.Ways()...)
}

// Owner is how the owner of the checkout runs Python, by a project's folder. The zero value has installed nothing.
type Owner struct {
	Virtualenv map[string]string // its name in that folder
	Editable   map[string]bool   // with no virtualenv, their python3 imports the project from the checkout
}

// Survey is what a repository holds.
type Survey struct {
	Projects []Project
	Installs []Install // also of projects that have no tests
	Notes    []string  // why a manifest gave no project
	Checks   []Check   // in the order to run them

	TestFiles []string // in any language, by common naming; not vendored code, examples or fixtures
	Uncovered []string // test files that no project covers, and CI files whose tests or checks no rule could use
	Inputs    []string // what a model would read to propose commands: CI files, guidance and build files
}

// Check is a check of lint, format or types that the project declares.
type Check struct {
	Dir     string
	Setup   []roster.Command
	Command roster.Command // scoped to Dir, as a project's Test is
	From    string         // the file that declares it
}

// Find surveys the files, which are paths from the top of the repository. read returns "" for what it cannot read.
func Find(files []string, read func(path string) string, owner Owner) Survey {
	t := &tree{files: slices.Sorted(slices.Values(files)), owner: owner}
	t.read = remembering(func(file string) string {
		if !t.has(".", file) {
			return ""
		}
		return read(file)
	})
	t.book = newCookbook(t.read)
	t.findTestFiles()
	t.golang()
	t.node()
	t.python()
	t.cargo()
	t.maven()
	t.gradle()
	t.ruby()
	t.cmake()
	t.makefiles() // last, since it looks at what the others found
	t.findInputs()
	t.dropSpareBuilds()
	t.cover()
	t.checks()
	return t.Survey
}

// remembering returns a read that asks for each file once, since each may cost a process.
func remembering(read func(path string) string) func(path string) string {
	texts := map[string]string{}
	return func(path string) string {
		text, known := texts[path]
		if !known {
			text = read(path)
			texts[path] = text
		}
		return text
	}
}

type tree struct {
	Survey
	files []string
	read  func(path string) string
	owner Owner
	book  *cookbook

	nodeTops map[string]string // the top of each package's workspace
}

func (t *tree) has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(t.files, path.Join(dir, name))
		return found
	})
}

// text joins those of the files that exist.
func (t *tree) text(dir string, names ...string) (text string) {
	for _, name := range names {
		if t.has(dir, name) {
			text += t.read(path.Join(dir, name)) + "\n"
		}
	}
	return text
}

// textOfAll joins the files of the folder that match one of the patterns.
func (t *tree) textOfAll(dir string, patterns ...string) (text string) {
	start, _ := slices.BinarySearch(t.files, prefix(dir))
	for _, file := range t.files[start:] {
		inside, isInside := strings.CutPrefix(file, prefix(dir))
		if !isInside {
			break
		}
		for _, pattern := range patterns {
			matches, _ := path.Match(pattern, inside) // the patterns are constants
			if matches {
				text += t.read(file) + "\n"
			}
		}
	}
	return text
}

// foreign matches folders of other people's code, and of samples that are not meant to pass.
var foreign = lazy.Regexp(`(^|/)([._][^/]*|vendor|node_modules|third[_-]party|testdata|fixtures?|examples?|samples?|templates?)/`)

// dirs lists the folders that hold one of the names, each before those inside it.
func (t *tree) dirs(names ...string) (dirs []string) {
	for _, file := range t.files {
		if slices.Contains(names, path.Base(file)) && !foreign.MatchString(file) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return strings.Compare(prefix(a), prefix(b)) })
	return slices.Compact(dirs)
}

func prefix(dir string) string {
	if dir == "." {
		return ""
	}
	return dir + "/"
}

// nearest returns the innermost of dirs that holds name, or "".
func nearest(dirs []string, name string) string {
	for _, dir := range slices.Backward(dirs) {
		if dir != name && strings.HasPrefix(name, prefix(dir)) {
			return dir
		}
	}
	return ""
}

var shellWord = lazy.Regexp(`^[\w.][\w./-]*$`)

// in returns the command as it is run from the top, and scoped to its folder.
func in(dir, command string) roster.Command {
	if dir == "." {
		return roster.Command{Run: command}
	}
	return roster.Command{Run: "cd " + word(dir) + " && " + command, Paths: roster.Paths{roster.Below(dir)}}
}

// word makes a relative path one word of a shell command.
func word(name string) string {
	if shellWord.MatchString(name) {
		return name
	}
	return "'./" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

func setupIn(dir, command string) []roster.Command {
	if command == "" {
		return nil
	}
	return []roster.Command{in(dir, command)}
}

func newProject(tool, dir, setup, test string) Project {
	return Project{Tool: tool, Dir: dir, Setup: setupIn(dir, setup), Test: in(dir, test)}
}

func (t *tree) add(tool, dir, setup, test string) {
	t.Projects = append(t.Projects, newProject(tool, dir, setup, test))
}

func (t *tree) note(dir, file, why string) { t.Notes = append(t.Notes, path.Join(dir, file)+" "+why) }

// isOwnFolder reports whether the repository has the folder, with the project's own code in it.
func (t *tree) isOwnFolder(dir string) bool {
	at, _ := slices.BinarySearch(t.files, prefix(dir))
	return at < len(t.files) && strings.HasPrefix(t.files[at], prefix(dir)) && !foreign.MatchString(prefix(dir))
}

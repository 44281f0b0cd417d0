package toolchain

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/roster"
)

// Install is a setup command that fills one folder from a project's manifests.
// While those stay as they are, a copy of the owner's folder can take its place.
type Install struct {
	Command roster.Command
	Update  string // what the owner runs to bring their own folder up to date
	Dir     string // of the project
	Folder  string // such as "web/node_modules"

	manifest *lazy.Pattern
	earlier  string // the command as an earlier release wrote it, if that is more than uvKeep away
}

func (i Install) family() string {
	if i.manifest == nodeManifest {
		return "node"
	}
	return "python"
}

// The files that say what is installed, or from which an install generates code.
var (
	nodeManifest = lazy.Regexp(`(^|/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|` +
		`yarn\.lock|bun\.lockb?|\.npmrc|\.yarnrc(\.yml)?|patches/.*\.patch|[^/]*\.prisma)$`)
	pythonManifest = lazy.Regexp(`(^|/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry|pdm)\.lock|Pipfile(\.lock)?|` +
		`[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]*\.(txt|in))$`)
	otherManifest = lazy.Regexp(`(^|/)(go\.(mod|sum|work)|Cargo\.(toml|lock)|pom\.xml|(build|settings)\.gradle(\.kts)?|` +
		`Gemfile(\.lock)?|[^/]*\.gemspec|composer\.(json|lock)|mix\.(exs|lock)|[^/]*\.csproj|packages\.lock\.json)$`)
)

// Is reports whether a command of the roster's is this install, as this release or an earlier one writes it.
func (i Install) Is(command string) bool {
	return slices.ContainsFunc([]string{i.Command.Run, i.earlier}, func(text string) bool {
		return text != "" && (command == text || command == strings.Replace(text, uvKeep, "", 1))
	})
}

// Reads reports whether a change to the file may change what the command installs.
func (i Install) Reads(file string) bool {
	inside, ok := strings.CutPrefix(file, prefix(i.Dir))
	return ok && i.manifest.MatchString(inside) && !isSample(inside)
}

// IsManifest reports whether the file says what some package manager installs.
func IsManifest(file string) bool {
	return !isSample(file) && (nodeManifest.MatchString(file) || pythonManifest.MatchString(file) || otherManifest.MatchString(file))
}

var samples = lazy.Regexp(`(^|/)(testdata|_*fixtures?_*)/`)

// isSample reports whether the file is only data for a test.
func isSample(file string) bool { return samples.MatchString(path.Dir(file) + "/") }

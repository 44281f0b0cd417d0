package workspace

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/git"
	"agent-team/internal/project/toolchain"
)

var noModuleWords = regexp.MustCompile(`(?m)No module named '?(\w+)'?\r?$`)

// pythonTools are modules that people install without listing them anywhere.
var pythonTools = []string{
	"pytest", "nose2", "tox", "nox", "coverage", "mypy", "pyright", "ruff", "flake8", "pylint", "black", "isort",
}

// missingModule returns a fault if Python cannot import a common tool or a package that the project requires, or
// else nil. Any other missing module may be the work's fault: it was to write that module, or did not declare it.
func (w *Workspace) missingModule(ctx context.Context, output string) (*Fault, error) {
	match := noModuleWords.FindStringSubmatch(output)
	// If a setup command failed and was left out, that explains the missing module, and is reported instead.
	if match == nil || w.skippedSetup() != nil {
		return nil, nil
	}
	module := match[1]
	if !slices.Contains(pythonTools, module) {
		required, err := w.project.requires(ctx, module)
		if err != nil || !required {
			return nil, err
		}
	}
	const remedy = "install %s where you run the tests, or name a command that installs it as project.setup in team.json"
	return &Fault{
		Kind: MissingModule, Cause: "its Python has no module " + module, Remedy: fmt.Sprintf(remedy, module),
		subject: module,
	}, nil
}

// requires reports whether a manifest of the untouched project lists a package of the module's name.
func (pr *Project) requires(ctx context.Context, module string) (bool, error) {
	var anyCase strings.Builder
	for _, letter := range strings.ToLower(module) {
		anyCase.WriteString("[" + strings.Replace(string(letter), "_", "-", 1) + strings.ToUpper(string(letter)) + "]")
	}
	// The pattern matches a line of requirements.txt, or a quoted item of a list. It does not match the name
	// followed by a single "=" and a bare word, which is a setting such as the package's own data in setup.cfg.
	name := anyCase.String()
	requirement := `^ *` + name + ` *([<>~!;[]|==|= *["'{]|$)|(^|[[,]) *["']` + name + ` *[<>=~!;["']`
	matches, err := pr.repo.Grep(ctx, pr.Untouched().Commit, []string{requirement})
	// isOwn matches lines that list the project's own packages, such as those to ship, and not its requirements.
	isOwn := regexp.MustCompile(`packages|modules|include|source|paths|:\w+["']`)
	return slices.ContainsFunc(matches, func(m git.Match) bool {
		return toolchain.IsManifest(m.File) && path.Ext(m.File) != ".json" && !isOwn.MatchString(m.Text)
	}), err
}

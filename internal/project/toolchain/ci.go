package toolchain

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ciStep is one script that CI runs on a change.
type ciStep struct {
	name, dir, text string
	variables       map[string]string
}

type actionSettings struct {
	Env      map[string]string
	Optional string `yaml:"continue-on-error"`
	Defaults struct {
		Run struct {
			Dir string `yaml:"working-directory"`
		}
	}
}

type actionStep struct {
	Name, Run, Uses, Shell string
	Dir                    string `yaml:"working-directory"`
	With                   map[string]string
	actionSettings         `yaml:",inline"`
}

type actionJob struct {
	Strategy       struct{ Matrix yaml.Node }
	Steps          []actionStep
	actionSettings `yaml:",inline"`
}

type workflow struct {
	On             yaml.Node
	Jobs           map[string]actionJob
	actionSettings `yaml:",inline"`
}

// workflowSteps reads a workflow of GitHub Actions. One that a change does not start has none.
func workflowSteps(text string) (steps []ciStep) {
	var w workflow
	_ = yaml.Unmarshal([]byte(text), &w) // a value of another type costs only that value
	if !startsOnChange(&w.On) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(w.Jobs)) {
		job := w.Jobs[name]
		for _, s := range job.Steps {
			script := cmp.Or(s.Run, s.actionCommand())
			isShell := s.Shell == "" || strings.HasPrefix(s.Shell, "bash") || strings.HasPrefix(s.Shell, "sh")
			if script == "" || !isShell || job.Optional == "true" || s.Optional == "true" {
				continue
			}
			dir := cmp.Or(s.Dir, job.Defaults.Run.Dir, w.Defaults.Run.Dir)
			if s.Run == "" {
				dir = s.With["working-directory"]
			}
			variables := map[string]string{"GITHUB_WORKSPACE": "."}
			for _, env := range []map[string]string{w.Env, job.Env, s.Env} {
				maps.Copy(variables, env)
			}
			steps = append(steps, ciStep{s.Name, dir, script, variables}.across(&job.Strategy.Matrix)...)
		}
	}
	return steps
}

func startsOnChange(on *yaml.Node) bool {
	push := child(on, "push")
	if push != nil && (child(push, "tags") == nil || child(push, "branches") != nil) {
		return true
	}
	events := []string{on.Value}
	for _, event := range on.Content {
		if push == nil || event.Value != "push" {
			events = append(events, event.Value)
		}
	}
	return hasAny(events, "push pull_request merge_group workflow_call")
}

// child returns the value of a key of a mapping, or nil.
func child(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return nil
}

// actionCommand returns the command that a published action runs, or "".
func (s actionStep) actionCommand() string {
	action, _, _ := strings.Cut(strings.ToLower(s.Uses), "@")
	switch action {
	case "golangci/golangci-lint-action":
		return join("golangci-lint run", s.With["args"])
	case "dominikh/staticcheck-action":
		return "staticcheck ./..."
	case "astral-sh/ruff-action", "chartboost/ruff-action":
		return join("ruff", cmp.Or(s.With["args"], "check"), cmp.Or(s.With["src"], "."))
	case "psf/black":
		return join("black", cmp.Or(s.With["options"], "--check --diff"), cmp.Or(s.With["src"], "."))
	case "actions-rs/cargo":
		return join("cargo", s.With["command"], s.With["args"])
	case "actions-rs/clippy-check":
		return join("cargo clippy", s.With["args"])
	case "actions-rust-lang/rustfmt":
		return "cargo fmt --all --check"
	case "standardrb/standard-ruby-action":
		return "standardrb"
	case "crate-ci/typos":
		return "typos"
	default:
		return ""
	}
}

// across returns the step for each value of the first key of the matrix that it uses, with no expression left in it.
func (s ciStep) across(matrix *yaml.Node) (steps []ciStep) {
	key, values := "", []string{unknownValue}
	for _, candidate := range matrixKeys(matrix) {
		if key == "" && strings.Contains(s.dir+s.text, "matrix."+candidate) {
			key, values = candidate, matrixValues(matrix, candidate)
		}
	}
	for _, value := range values {
		known := func(expression string) string {
			variable, isSet := s.variables[strings.TrimPrefix(expression, "env.")]
			switch {
			case expression == "matrix."+key:
				return value
			case expression == "github.workspace":
				return "."
			case isSet && !strings.Contains(variable, "${{"):
				return variable
			default:
				return unknownValue
			}
		}
		fill := func(text string) string { return fillIn(text, "${{", "}}", known) }
		filled := ciStep{s.name, path.Clean(fill(s.dir)), fill(s.text), map[string]string{}}
		for name, text := range s.variables {
			filled.variables[name] = fill(text)
		}
		steps = append(steps, filled)
	}
	return steps
}

// matrixRows are the matrix itself and the entries that it includes.
func matrixRows(matrix *yaml.Node) []*yaml.Node {
	included := cmp.Or(child(matrix, "include"), &yaml.Node{})
	return append([]*yaml.Node{matrix}, included.Content...)
}

func matrixKeys(matrix *yaml.Node) (keys []string) {
	for _, row := range matrixRows(matrix) {
		for i := 0; i < len(row.Content); i += 2 {
			keys = append(keys, row.Content[i].Value)
		}
	}
	return keys
}

func matrixValues(matrix *yaml.Node, key string) (values []string) {
	for _, row := range matrixRows(matrix) {
		values = append(values, scalars(child(row, key))...)
	}
	if len(values) == 0 {
		return []string{unknownValue}
	}
	return values
}

// scalars returns the text of a node, or the texts of a list and of the lists in it.
func scalars(node *yaml.Node) (texts []string) {
	switch {
	case node == nil:
	case node.Kind == yaml.ScalarNode:
		return []string{node.Value}
	case node.Kind == yaml.SequenceNode:
		for _, entry := range node.Content {
			texts = append(texts, scalars(entry)...)
		}
	}
	return texts
}

// gitlabSteps reads each job of GitLab's as one step.
func gitlabSteps(text string) (steps []ciStep) {
	var jobs map[string]yaml.Node
	_ = yaml.Unmarshal([]byte(text), &jobs) // what cannot be read declares nothing
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		var job struct {
			Before    yaml.Node `yaml:"before_script"`
			Script    yaml.Node
			When      string
			Optional  string `yaml:"allow_failure"`
			Variables map[string]string
		}
		node, global := jobs[name], jobs["variables"]
		_ = global.Decode(&job.Variables)
		_ = node.Decode(&job)
		lines := scalars(&job.Script)
		if len(lines) > 0 && job.When != "manual" && job.Optional != "true" {
			script := strings.Join(append(scalars(&job.Before), lines...), "\n")
			steps = append(steps, ciStep{name, ".", script, job.Variables})
		}
	}
	return steps
}

// fromCI takes the checks of each CI file. One is uncovered if it tests or checks in a way that no rule could use.
func (g *gatherer) fromCI() {
	for _, file := range g.Inputs {
		var steps []ciStep
		switch {
		case isWorkflow(file):
			steps = workflowSteps(g.read(file))
		case file == gitlabFile:
			steps = gitlabSteps(g.read(file))
		}
		for _, s := range steps {
			r := g.book.fill(recipe{name: s.name, from: file, dir: s.dir}, s.variables, s.text)
			g.rustFlags = s.variables["RUSTFLAGS"]
			g.gather(r, file)
			g.ci = append(g.ci, r)
		}
	}
	g.rustFlags = ""
}

// findUncoveredCI runs last, since a check that one file hides behind a variable may be declared plainly in another.
func (g *gatherer) findUncoveredCI() {
	for _, file := range g.Inputs {
		isUnused := func(r *recipe) bool { return r.from == file && g.leavesUnused(r) }
		if slices.ContainsFunc(g.ci, isUnused) || isOneOf(file, otherCIFiles) && g.mentionsUnused(g.read(file)) {
			g.Uncovered = append(g.Uncovered, file)
		}
	}
}

func (g *gatherer) leavesUnused(r *recipe) bool {
	return slices.ContainsFunc(r.leaves(), func(c call) bool {
		l, isLint := asLint(c)
		switch {
		case c.isTolerated || isGlue(c) || isInstall(c) || runsHooks(c) || isFanOut(c):
			return false
		case isLint:
			return !l.decidesNothing() && !g.used[l.name] && !g.used[c.String()]
		case isTest(c):
			return !g.isTested(familyOf(runnerOf(c)))
		}
		names := append(c.operands()[:min(2, len(c.operands()))], c.program())
		// A commit's message is no part of the work.
		isAboutCommits := strings.Contains(strings.ToLower(r.name+c.String()), "commit")
		saysTest := hasAny(nameWords(r.name+" "+strings.Join(names, " ")), "test tests")
		saysCheck := slices.ContainsFunc(names, func(name string) bool { return isCheckName(path.Base(name)) })
		return saysTest && len(g.Projects) == 0 || saysCheck && !isAboutCommits && !g.used[c.String()]
	})
}

func (g *gatherer) isTested(family string) bool {
	return slices.ContainsFunc(g.Projects, func(p Project) bool {
		return !p.onlyBuilds && (p.Tool == "make" || familyOf(p.Family()) == family)
	})
}

// mentionsUnused stands in for reading the file of a CI service that has no rules here.
func (g *gatherer) mentionsUnused(text string) bool {
	words := strings.Fields(text)
	isUnused := func(l linter) bool { return strings.Contains(text, " "+l.name+" ") && !g.used[l.name] }
	return slices.ContainsFunc(linters, isUnused) || len(g.Checks) == 0 && hasAny(words, "lint") ||
		len(g.Projects) == 0 && hasAny(words, "test tests")
}

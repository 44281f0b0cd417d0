package workspace

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/git"
	"agent-team/internal/lazy"
	"agent-team/internal/proc"
	"agent-team/internal/project/deps"
)

var (
	unsetWords = lazy.Regexp(`(?i).*(KeyError|(not|n't) (set|defined|found|provided|configured)|` +
		`unset|unbound|missing|required|must be (set|provided)).*`)
	dotenvName  = lazy.Regexp(`^\.env(\..+)?$|\.env$`)
	dotenvEntry = lazy.Regexp(`(?m)^(?:export +)?([A-Z][A-Z0-9_]{3,}) *=`)
	envWords    = lazy.Regexp(`(?i)env|config`)

	// These two patterns match failures that a missing variable cannot explain: the output of a package that is not
	// installed, and the command of a linter, which only reads the source.
	notInstalledWords = lazy.Regexp(`(?im)cannot find (module|package)|no module named|(command|:) not found`)
	linterWords       = lazy.Regexp(`lint|fmt|format|\b(prettier|biome|ruff|flake8|black|isort|mypy|pyright|` +
		`tsc|type-?check|vet|clippy|rubocop|pre-commit)\b`)
)

// testDotenvs are the .env files that tools load by default for tests or a local build. Any other may hold settings
// for production.
var testDotenvs = []string{
	".env", ".env.local", ".env.test", ".env.test.local", ".env.testing", ".env.development", ".env.development.local",
}

// dotenvLoaders match source lines and dependencies which show that a project loads .env files.
var dotenvLoaders = []string{
	`[Dd]ot[Ee]nv|import\.meta\.env|\$env/|env[-_]file|read_env|decouple`,
	`["' /]\.env(\.[a-z.]+)?(["' ;]|$)`,
	`"(next|nuxt|expo|react-scripts|prisma|@nestjs/config|@types/bun|bun-types)"`,
}

// dotenvsComplainedOf returns the user's .env files that set a variable which the output says is missing.
func (s *search) dotenvsComplainedOf() []string {
	complaints := strings.Join(unsetWords.FindAllString(s.output, 50), "\n")
	words := pathLike.FindAllString(strings.ReplaceAll(complaints, ".", " "), -1)
	isNamed := func(variable string) bool { return strings.Contains(variable, "_") && slices.Contains(words, variable) }
	var usual, others []string
	for _, name := range s.ignored {
		switch {
		case !dotenvName.MatchString(path.Base(name)) || !slices.ContainsFunc(s.onlySetBy(name), isNamed):
		case slices.Contains(testDotenvs, path.Base(name)):
			usual = append(usual, name)
		default:
			others = append(others, name)
		}
	}
	if len(usual) > 0 {
		return usual
	}
	return others[:min(1, len(others))]
}

// onlySetBy lists the variables that the user's .env file sets, and that a command in the worktree does not get
// from the environment or from another .env file.
func (s *search) onlySetBy(dotenv string) []string {
	var present []string
	for _, name := range testDotenvs {
		present = append(present, variablesIn(filepath.Join(s.worktree, path.Dir(dotenv), name))...)
	}
	return slices.DeleteFunc(variablesIn(filepath.Join(s.checkout, dotenv)), func(variable string) bool {
		return proc.AnySet(s.env, variable) || slices.Contains(present, variable)
	})
}

func variablesIn(dotenv string) (variables []string) {
	// Only a regular file is read. A password manager may provide .env as a pipe, and reading that could block.
	if info, err := os.Stat(dotenv); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	// A file that cannot be read is treated as setting no variables.
	data, _ := os.ReadFile(dotenv)
	for _, entry := range dotenvEntry.FindAllStringSubmatch(string(data), -1) {
		variables = append(variables, entry[1])
	}
	return variables
}

// guessed returns ignored files of settings, such as .env, that the command probably needs although its output does
// not name them.
func (s *search) guessed() ([]string, error) {
	onlyReads := linterWords.MatchString(s.command) && !strings.Contains(s.command, "test")
	words := pathLike.FindAllString(s.command+"\n"+s.output, -1)
	var files []string
	for _, name := range s.ignored {
		if tool := deps.ToolOf(name); tool != "" && slices.Contains(words, tool) {
			files = append(files, name)
		}
		if !slices.Contains(testDotenvs, path.Base(name)) || onlyReads || notInstalledWords.MatchString(s.output) {
			continue
		}
		needed, err := s.needsDotenv(name)
		if err != nil {
			return nil, err
		}
		if needed {
			files = append(files, name)
		}
	}
	return s.wanted(files), nil
}

// needsDotenv reports whether the project loads .env files, and reads a variable that only this file sets. A
// failure with the work may have any cause, so then the output must also point near a line that reads such a
// variable.
func (s *search) needsDotenv(name string) (bool, error) {
	variables := s.onlySetBy(name)
	matches, err := s.grepSources(variables...)
	if err != nil {
		return false, err
	}
	var reads []git.Match
	for _, variable := range variables {
		reads = append(reads, readsOf(variable, matches)...)
	}
	if len(reads) == 0 || !s.beforeWork && !slices.ContainsFunc(reads, s.failsNear) {
		return false, nil
	}
	loaders, err := s.grepSources(dotenvLoaders...)
	return len(loaders) > 0 || strings.Contains(s.command, "env"), err
}

// readsOf returns the lines that read the variable and have no default for it. There are none if a line sets it,
// or if a schema of the settings gives it a default, which then holds wherever it is read.
func readsOf(variable string, lines []git.Match) (reads []git.Match) {
	names := regexp.MustCompile(`\b` + variable + `\b`)
	sets := regexp.MustCompile(`(env\.|environ\[["']|ENV\[["'])` + variable + `(["']\])? *=[^=]|` +
		`(?i:stubenv|setenv|setdefault)\(["']` + variable + `["']|[" \t]` + variable + `=\S+ `)
	declaresDefault := regexp.MustCompile(`\b` + variable + `["']?: .*(\.default\(|\bdefault *[:=])`)
	hasDefault := regexp.MustCompile(variable + `(["'] *,|["']?[\])]* *(\|\||\?\?|or\b|\.unwrap_or))`)
	for _, line := range lines {
		switch {
		case !names.MatchString(line.Text):
		case sets.MatchString(line.Text) || declaresDefault.MatchString(line.Text):
			return nil
		case envWords.MatchString(names.ReplaceAllString(line.Text, "")) && !hasDefault.MatchString(line.Text):
			reads = append(reads, line)
		}
	}
	return reads
}

// failsNear reports whether the output names the source line that reads a variable, or one of the next few lines,
// where the value is likely to be used.
func (s *search) failsNear(read git.Match) bool {
	const below = 5
	place := regexp.MustCompile(`\b` + regexp.QuoteMeta(path.Base(read.File)) + `(?::|", line )(\d+)`)
	return slices.ContainsFunc(place.FindAllStringSubmatch(s.output, -1), func(match []string) bool {
		// The pattern matches only digits, so the error is ignored.
		line, _ := strconv.Atoi(match[1])
		return read.Line <= line && line <= read.Line+below
	})
}

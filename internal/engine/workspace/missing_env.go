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

	// These are failures that no variable explains: a package is not installed, or the command only reads the source.
	notInstalledWords = lazy.Regexp(`(?im)cannot find (module|package)|no module named|(command|:) not found`)
	linterWords       = lazy.Regexp(`lint|fmt|format|\b(prettier|biome|ruff|flake8|black|isort|mypy|pyright|` +
		`tsc|type-?check|vet|clippy|rubocop|pre-commit)\b`)
)

// testDotenvs are the files that tools load unasked for tests or a local build. Any other may be for production.
var testDotenvs = []string{
	".env", ".env.local", ".env.test", ".env.test.local", ".env.testing", ".env.development", ".env.development.local",
}

// dotenvLoaders match the sign that something in a project loads such a file.
var dotenvLoaders = []string{
	`[Dd]ot[Ee]nv|import\.meta\.env|\$env/|env[-_]file|read_env|decouple`,
	`["' /]\.env(\.[a-z.]+)?(["' ;]|$)`,
	`"(next|nuxt|expo|react-scripts|prisma|@nestjs/config|@types/bun|bun-types)"`,
}

// dotenvsComplainedOf returns the owner's dotenv files that set a variable whose absence the output complains of.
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

// onlySetBy lists the variables of the owner's dotenv file that a command in the worktree does not get anyway.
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
	if info, err := os.Stat(dotenv); err != nil || !info.Mode().IsRegular() { // a password manager may serve a pipe
		return nil
	}
	data, _ := os.ReadFile(dotenv) // one that cannot be read sets nothing
	for _, entry := range dotenvEntry.FindAllStringSubmatch(string(data), -1) {
		variables = append(variables, entry[1])
	}
	return variables
}

// guessed returns the ignored files with settings that the command went without, though its failure does not say so.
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

// needsDotenv reports whether the project loads such files, and reads a variable that only this one sets.
// Work can fail for any reason, so once there is some, the failure must also point at a line that reads one.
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

// readsOf returns the lines that read the variable and have no default for it. There are none if a line sets it.
func readsOf(variable string, lines []git.Match) (reads []git.Match) {
	names := regexp.MustCompile(`\b` + variable + `\b`)
	sets := regexp.MustCompile(`(env\.|environ\[["']|ENV\[["'])` + variable + `(["']\])? *=[^=]|` +
		`(?i:stubenv|setenv|setdefault)\(["']` + variable + `["']|[" \t]` + variable + `=\S+ `)
	hasDefault := regexp.MustCompile(variable + `(["'] *,|["']?[\])]* *(\|\||\?\?|or\b|\.unwrap_or))`)
	for _, line := range lines {
		switch {
		case !names.MatchString(line.Text):
		case sets.MatchString(line.Text):
			return nil
		case envWords.MatchString(names.ReplaceAllString(line.Text, "")) && !hasDefault.MatchString(line.Text):
			reads = append(reads, line)
		}
	}
	return reads
}

// failsNear reports whether the output names the line, or one just below it, where what was read is first used.
func (s *search) failsNear(read git.Match) bool {
	const below = 5
	place := regexp.MustCompile(`\b` + regexp.QuoteMeta(path.Base(read.File)) + `(?::|", line )(\d+)`)
	return slices.ContainsFunc(place.FindAllStringSubmatch(s.output, -1), func(match []string) bool {
		line, _ := strconv.Atoi(match[1]) // they are digits
		return read.Line <= line && line <= read.Line+below
	})
}

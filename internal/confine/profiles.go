package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/proc"
	"agent-team/internal/secret"
)

// startupFiles are what a shell reads as it starts. They may be globs.
var startupFiles = []string{
	"~/.profile", "~/.bash_profile", "~/.bash_login", "~/.bashrc", "~/.bash_aliases", "~/.bashrc.d/*", "$BASH_ENV", "$ENV",
	"~/.zshenv", "~/.zprofile", "~/.zshrc", "~/.zlogin", "$ZDOTDIR/.z[slp]*", "~/.oh-my-zsh/custom/*.zsh",
	"~/.config/fish/config.fish", "~/.config/fish/fish_variables", "~/.config/fish/conf.d/*",
	"~/.config/environment.d/*", "~/.env", "~/.envrc",
}

var (
	assignment = lazy.Regexp(`(?m)(?:(?:^|[\s;])(\w+)=|\bset +(?:-\w+ +)+(\w+) +|SETUVAR (?:--\w+ )*(\w+):)["']?([^\s"']*)`)
	sourcing   = lazy.Regexp(`(?m)(?:^|[\s;&])(?:source|\.) +["']?([~$/][^\s;]*)`)
)

// profilesWithSecrets lists the owner's startup files that set a withheld variable, and the files that they read
// which do. Any other stays readable, since it may put the project's tools on PATH.
func (p Policy) profilesWithSecrets(env []string) (hidden []string) {
	const mostFiles = 100
	passes := p.passes(env)
	var files []string
	for _, pattern := range startupFiles {
		matches, _ := filepath.Glob(locate(pattern, env)) // a home whose name is no pattern is tried as it is
		files = append(files, append(matches, locate(pattern, env))...)
	}
	files = slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !exists(file) })
	for i := 0; i < min(len(files), mostFiles); i++ {
		text := withoutComments(readSmall(files[i]))
		if setsSecret(text, passes) {
			hidden = append(hidden, files[i])
		}
		for _, match := range sourcing.FindAllStringSubmatch(text, -1) {
			named := locate(strings.NewReplacer(`"`, "", `'`, "").Replace(match[1]), env)
			// What a tool has installed for shells to read is long, and has none of the owner's secrets.
			if info, err := os.Stat(named); err == nil && info.Size() < 16<<10 && !slices.Contains(files, named) {
				files = append(files, named)
			}
		}
	}
	return hidden
}

func withoutComments(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func setsSecret(text string, passes func(name string) bool) bool {
	return slices.ContainsFunc(assignment.FindAllStringSubmatch(text, -1), func(match []string) bool {
		name := match[1] + match[2] + match[3]
		return name == strings.ToUpper(name) && secret.IsVariable(name, match[4]) && !passes(name)
	})
}

// locate returns the absolute form of a path that may start with ~ and hold variables, or "" if one of them is not set.
func locate(path string, env []string) string {
	isSet := true
	path = os.Expand(followXDG(env, path), func(name string) string {
		isSet = isSet && proc.AnySet(env, name)
		return proc.Getenv(env, name)
	})
	if !isSet {
		return ""
	}
	return expand(path, proc.Getenv(env, "HOME"))
}

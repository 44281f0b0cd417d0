package confine

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/proc"
	"agent-team/internal/secret"
)

// keyAgents are the variables that lead to a program which holds the owner's keys.
var keyAgents = []string{"SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "GNOME_KEYRING_CONTROL", "VSCODE_GIT_IPC_HANDLE"}

// projectsNeeds are the variables by which a project installs its packages and reaches its database.
// The tokens that publish a package are not among them.
var projectsNeeds = []string{
	"DATABASE_URL", "PG*", "MYSQL_PWD", "GIT_CONFIG_*",
	"npm_config_*", "NPM_CONFIG_*", "pnpm_config_*", "YARN_NPM_AUTH_*", "COREPACK_NPM_*", "BUN_CONFIG_TOKEN",
	"PIP_*", "UV_INDEX_*", "POETRY_HTTP_BASIC_*", "CARGO_REGISTRIES_*", "BUNDLE_*", "COMPOSER_AUTH",
}

// Withheld names the variables of env that the command does not get, in order.
func (p Policy) Withheld(env []string) (names []string) {
	if !p.KeepsSecrets {
		return nil
	}
	passes := p.passes(env)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		isKey := slices.Contains(keyAgents, name) || value != "" && slices.Contains(p.Keys, name)
		if (isKey || secret.IsVariable(name, value)) && !passes(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// passes returns what tells whether a variable is let through, whatever it holds.
// That reads the package managers' settings at most once, and only when the answer depends on them.
func (p Policy) passes(env []string) func(name string) bool {
	if p.passing != nil {
		return p.passing
	}
	ofRegistries := sync.OnceValue(func() []string { return registryVariables(env, p.Checkout) })
	patterns := slices.Concat(p.PassEnv, projectsNeeds)
	return func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, name) // a bad pattern lets nothing through
			return matches
		}) || slices.Contains(ofRegistries(), name)
	}
}

var (
	loginLine = regexp.MustCompile(`(?im)^[^#;\n]*(_auth|_password|npmAuth|token\b|password\b).*$`)
	reference = regexp.MustCompile(`\$\{?(?:env\.)?(\w+)`)
)

// registryVariables lists the variables from which the owner's package managers take a registry's login.
// Only the owner's files are read, since a member could name any variable in those of a worktree.
func registryVariables(env []string, checkout string) (names []string) {
	files := []string{"~/.npmrc", proc.Getenv(env, "NPM_CONFIG_USERCONFIG"), "~/.yarnrc.yml", "~/.bunfig.toml", "~/.m2/settings.xml"}
	if checkout != "" {
		for _, name := range []string{".npmrc", ".yarnrc.yml", "bunfig.toml"} {
			files = append(files, filepath.Join(checkout, name))
		}
	}
	for _, file := range files {
		for _, line := range loginLine.FindAllString(readSmall(expand(file, proc.Getenv(env, "HOME"))), -1) {
			for _, match := range reference.FindAllStringSubmatch(line, -1) {
				names = append(names, match[1])
			}
		}
	}
	return names
}

// readSmall returns the text of a file of settings, or "" if there is no such file.
func readSmall(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	text, _ := os.ReadFile(file) // what we cannot read, the command cannot read either
	return string(text)
}

package deps

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/home"
	"agent-team/internal/lazy"
	"agent-team/internal/proc"
	"agent-team/internal/project/toolchain"
)

// These tools run a project's file only once the user has allowed it at that path, which a worktree's never is.
const (
	direnv = "direnv"
	mise   = "mise"
)

// toolFile matches a file that one of them reads. The first group is the folder that the file is for.
var toolFile = lazy.Regexp(`^(.*?/)??(\.envrc|(\.config/)?\.?mise(\.[\w.-]+)?\.toml|` +
	`(\.config/mise|\.?mise)/(config[\w.-]*|conf\.d/[^/]+)\.toml)$`)

// ToolOf returns "direnv" or "mise" for a file with that tool's settings, and else "".
func ToolOf(name string) string {
	switch {
	case path.Base(name) == ".envrc":
		return direnv
	case strings.Contains(name, mise) && toolFile.MatchString(name):
		return mise
	}
	return ""
}

// allowances is what the owner has allowed in their checkout.
type allowances struct {
	files        []string // from the top of the checkout
	direnvConfig string   // the folder of the owner's own settings
	misePaths    []string // that the owner's own settings trust
}

// findAllowed asks the tools, with commands that run none of the project's files.
func findAllowed(ctx context.Context, root string, files, env []string) allowances {
	a := allowances{direnvConfig: direnvConfigOf(env)}
	answers := map[[2]string]bool{} // by tool and folder
	for _, name := range toolFiles(root, files) {
		tool, dir := ToolOf(name), filepath.Join(root, toolFile.FindStringSubmatch(name)[1])
		key := [2]string{tool, dir}
		if _, asked := answers[key]; !asked {
			answers[key] = isAllowed(ctx, tool, dir, env)
		}
		if answers[key] {
			a.files = append(a.files, name)
		}
	}
	if slices.ContainsFunc(a.files, func(name string) bool { return ToolOf(name) == mise }) {
		list := ask(ctx, "/", env, mise, "settings", "get", "trusted_config_paths")
		_ = json.Unmarshal([]byte(list), &a.misePaths) // with no answer there are none to keep
	}
	return a
}

// toolFiles lists the checkout's files of these tools: those in git, and ignored ones at the top or beside a manifest.
func toolFiles(root string, files []string) []string {
	var names []string
	dirs := map[string]bool{".": true}
	for _, file := range files {
		if ToolOf(file) != "" {
			names = append(names, file)
		} else if toolchain.IsManifest(file) {
			dirs[path.Dir(file)] = true
		}
	}
	for dir := range dirs {
		folder := filepath.Join(root, dir)
		for _, file := range slices.Concat(glob(folder, ".envrc"), glob(folder, "*mise*.toml")) {
			names = append(names, path.Join(dir, filepath.Base(file)))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return !toolFile.MatchString(name) || !exists(filepath.Join(root, name))
	})
}

// direnvAllows matches what direnv status says of an allowed file. Older versions say true.
var direnvAllows = lazy.Regexp(`(?m)^Found RC allowed (0|true)$`)

func isAllowed(ctx context.Context, tool, dir string, env []string) bool {
	env = proc.Setenv(env, "PWD="+dir)
	if tool == direnv {
		return direnvAllows.MatchString(ask(ctx, dir, env, direnv, "status"))
	}
	for line := range strings.SplitSeq(ask(ctx, dir, env, mise, "trust", "--show"), "\n") {
		folder, trusted := strings.CutSuffix(line, ": trusted")
		if trusted && home.Same(home.Expand(folder, proc.Getenv(env, "HOME")), dir) {
			return true
		}
	}
	return false
}

// Versions says which versions of an allowed file are allowed in a worktree.
type Versions int

// The choices of Versions.
const (
	OwnersVersion Versions = iota // only the bytes that the checkout has
	AnyVersion                    // for a command that runs a member's code anyway
)

// Allow returns the variables under which direnv and mise accept, in the worktree, the files that the owner has allowed
// in the checkout. It writes only into scratch, and never to the lists that those tools keep for the owner.
func (in *Installed) Allow(worktree, scratch string, versions Versions) ([]string, error) {
	byTool := map[string][]string{}
	for _, name := range in.allowed.files {
		if versions == OwnersVersion && !sameFile(filepath.Join(in.root, name), filepath.Join(worktree, name)) {
			continue
		}
		spellings := []string{filepath.Join(worktree, name), filepath.Join(resolve(worktree), name)}
		byTool[ToolOf(name)] = append(byTool[ToolOf(name)], slices.Compact(spellings)...)
	}
	var variables []string
	if files := byTool[mise]; len(files) > 0 {
		paths := slices.Concat(in.allowed.misePaths, files) // the variable replaces the owner's setting
		variables = append(variables, "MISE_TRUSTED_CONFIG_PATHS="+strings.Join(paths, ":"))
	}
	if files := byTool[direnv]; len(files) > 0 {
		dir := filepath.Join(scratch, "direnv-"+digest(strings.Join(files, "\n")))
		return append(variables, "DIRENV_CONFIG="+dir), writeDirenvConfig(dir, in.allowed.direnvConfig, files)
	}
	return variables, nil
}

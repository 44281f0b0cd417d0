package confine

import (
	"cmp"
	"path/filepath"
	"slices"

	"agent-team/internal/proc"
)

// cache is where a tool keeps what it downloads and builds. Folders that hold
// the tool's settings or programs on PATH, such as ~/.cargo/bin, are never among them.
type cache struct {
	tool     string   // a missing folder is made only where this is installed, to keep the user's home tidy
	variable string   // moves the root
	root     string   // where it is otherwise
	folders  []string // in the root; none means all of it
	files    []string // in the root
}

var caches = []cache{
	{tool: "go", variable: "GOCACHE", root: userCache + "/go-build"},
	{tool: "go", variable: "GOMODCACHE"},
	{tool: "go", variable: "GOPATH", root: "~/go", folders: []string{"pkg"}},
	{tool: "npm", variable: "npm_config_cache", root: "~/.npm"},
	{tool: "npm", variable: "NPM_CONFIG_CACHE"},
	{tool: "pnpm", variable: "PNPM_HOME", root: userData + "/pnpm", folders: []string{"store"}},
	{tool: "yarn", root: "~/.yarn/berry"},
	{tool: "yarn", variable: "YARN_CACHE_FOLDER"},
	{tool: "bun", variable: "BUN_INSTALL", root: "~/.bun", folders: []string{"install/cache"}},
	{tool: "deno", variable: "DENO_DIR"},
	{tool: "pip", variable: "PIP_CACHE_DIR"},
	{tool: "uv", variable: "UV_CACHE_DIR"},
	{
		tool: "cargo", variable: "CARGO_HOME", root: "~/.cargo", folders: []string{"registry", "git"},
		files: []string{".package-cache", ".package-cache-mutate", ".global-cache"},
	},
	{tool: "cargo", variable: "CARGO_TARGET_DIR"},
	{tool: "java", root: "~/.m2", folders: []string{"repository", "wrapper"}},
	{tool: "java", variable: "GRADLE_USER_HOME", root: "~/.gradle", folders: []string{"caches", "daemon", "native", "notifications", "workers", "wrapper", ".tmp"}},
	{tool: "dotnet", variable: "NUGET_PACKAGES", root: "~/.nuget/packages"},
	{tool: "ccache", variable: "CCACHE_DIR"},
}

// cachesOf lists the caches, each before any that may lie in it.
func cachesOf(env []string) []Place {
	places := []Place{{Path: cmp.Or(proc.Getenv(env, "XDG_CACHE_HOME"), userCache), Make: true}, {Path: "~/.cache"}}
	installed := map[string]bool{}
	for _, c := range caches {
		moved := proc.Getenv(env, c.variable)
		if list := filepath.SplitList(moved); len(list) > 0 {
			moved = list[0] // of GOPATH's folders, the first has the cache
		}
		root := cmp.Or(moved, c.root)
		if root == "" {
			continue
		}
		if _, known := installed[c.tool]; !known {
			_, err := proc.Find(c.tool, "", env)
			installed[c.tool] = err == nil
		}
		if c.folders == nil {
			c.folders = []string{"."}
		}
		for i, name := range slices.Concat(c.folders, c.files) {
			wanted := i < len(c.folders) && (moved != "" || installed[c.tool])
			places = append(places, Place{Path: filepath.Join(root, name), Make: wanted})
		}
	}
	return places
}

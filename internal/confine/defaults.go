package confine

import (
	"cmp"
	"path/filepath"
	"slices"

	"agent-team/internal/proc"
)

// tool is a program that has a cache.
type tool struct {
	program  string
	lockFile string // optional; shows that a project uses the tool, which corepack can start though it is not on PATH
}

// isUsed reports whether the tool is installed, or is that of a project in one of dirs.
func (t tool) isUsed(env, dirs []string) bool {
	if _, err := proc.Find(t.program, "", env); err == nil {
		return true
	}
	return t.lockFile != "" && slices.ContainsFunc(dirs, func(dir string) bool {
		return exists(filepath.Join(dir, t.lockFile))
	})
}

// cache is where a tool keeps what it downloads and builds. Folders that hold
// the tool's settings or programs on PATH, such as ~/.cargo/bin, are never among them.
type cache struct {
	tool     tool      // a missing folder is made only where this is used, to keep the user's home tidy
	variable string    // moves the root
	settings []setting // move it where the variable is not set
	root     string    // where it is otherwise
	folders  []string  // in the root; none means all of it
	locks    []string  // files in the root, which are made as the folders are
	files    []string  // other files in the root
}

var (
	goTool = tool{program: "go"}
	npm    = tool{program: "npm"}
	yarn   = tool{"yarn", "yarn.lock"}
	uv     = tool{program: "uv"}
	cargo  = tool{program: "cargo"}
	java   = tool{program: "java"}
)

// goSettings is the file that "go env -w" writes.
const goSettings = userConfig + "/go/env"

var caches = []cache{
	{tool: goTool, variable: "GOCACHE", settings: []setting{{goSettings, "GOCACHE"}}, root: userCache + "/go-build"},
	{tool: goTool, variable: "GOMODCACHE", settings: []setting{{goSettings, "GOMODCACHE"}}},
	{
		tool: goTool, variable: "GOPATH", settings: []setting{{goSettings, "GOPATH"}}, root: "~/go",
		folders: []string{"pkg"},
	},
	{tool: npm, variable: "npm_config_cache", settings: []setting{{"~/.npmrc", "cache"}}, root: "~/.npm"},
	{tool: npm, variable: "NPM_CONFIG_CACHE"},
	{tool: pnpm, variable: storeUpTo10},
	{tool: pnpm, variable: storeFrom11},
	{tool: yarn, root: "~/.yarn/berry"},
	{tool: yarn, variable: "YARN_CACHE_FOLDER"},
	{root: "/usr/local/share/.cache/yarn"}, // Yarn 1's for root, which does without one that is missing
	{tool: tool{program: "corepack"}, variable: "COREPACK_HOME"},
	{tool: tool{program: "bun"}, variable: "BUN_INSTALL", root: "~/.bun", folders: []string{"install/cache"}},
	{tool: tool{program: "deno"}, variable: "DENO_DIR"},
	{tool: tool{program: "pip"}, variable: "PIP_CACHE_DIR"},
	{tool: uv, variable: "UV_CACHE_DIR", settings: []setting{{"~/.config/uv/uv.toml", "cache-dir"}}},
	{
		tool: tool{program: "poetry"}, variable: "POETRY_CACHE_DIR",
		settings: []setting{{userConfig + "/pypoetry/config.toml", "cache-dir"}},
	},
	{
		tool: cargo, variable: "CARGO_HOME", root: "~/.cargo", folders: []string{"registry", "git"},
		// Where it cannot make these, Cargo goes on without a lock, and two at once spoil each other's downloads.
		locks: []string{".package-cache", ".package-cache-mutate"},
		files: []string{".global-cache"},
	},
	{tool: cargo, variable: "CARGO_TARGET_DIR"},
	{tool: java, root: "~/.m2", folders: []string{"repository", "wrapper"}},
	{
		tool: java, variable: "GRADLE_USER_HOME", root: "~/.gradle",
		folders: []string{"caches", "daemon", "jdks", "native", "notifications", "workers", "wrapper", ".tmp"},
	},
	{tool: tool{program: "dotnet"}, variable: "NUGET_PACKAGES", root: "~/.nuget/packages"},
	{tool: tool{program: "xcodebuild"}, root: "~/Library/Developer/Xcode/DerivedData"},
	{tool: tool{program: "xcodebuild"}, root: "~/Library/org.swift.swiftpm/security"},
	{tool: tool{program: "ccache"}, variable: "CCACHE_DIR"},
}

func cacheHome(env []string) string { return cmp.Or(proc.Getenv(env, "XDG_CACHE_HOME"), userCache) }

// cachesOf lists the caches of a command that works in dirs, each before any that may lie in it.
func cachesOf(env, dirs []string) []Place {
	places := []Place{{Path: ownersCache(env), Make: true}, {Path: "~/.cache"}}
	used := map[tool]bool{}
	for _, c := range caches {
		moved := cmp.Or(proc.Getenv(env, c.variable), firstSetting(env, c.settings))
		if list := filepath.SplitList(moved); len(list) > 0 {
			moved = list[0] // of GOPATH's folders, the first has the cache
		}
		root := cmp.Or(moved, followXDG(env, c.root))
		if root == "" {
			continue
		}
		if _, known := used[c.tool]; !known {
			used[c.tool] = c.tool.isUsed(env, dirs)
		}
		places = append(places, c.places(root, moved != "" || used[c.tool])...)
	}
	return places
}

func (c cache) places(root string, wanted bool) (places []Place) {
	if c.folders == nil {
		return []Place{{Path: root, Make: wanted}}
	}
	for _, name := range c.folders {
		places = append(places, Place{Path: filepath.Join(root, name), Make: wanted})
	}
	for _, name := range c.locks {
		places = append(places, Place{Path: filepath.Join(root, name), Make: wanted, File: true})
	}
	for _, name := range c.files {
		places = append(places, Place{Path: filepath.Join(root, name)})
	}
	return places
}

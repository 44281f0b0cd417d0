package confine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// withTools returns a worker that has the programs first on its PATH.
func withTools(t *testing.T, programs ...string) worker {
	w := newWorker(t)
	bin := testkit.TempDir(t)
	for _, name := range programs {
		if err := os.Symlink(testkit.Tool(t, name), filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	w.Env = proc.Setenv(w.Env, "PATH="+bin+":"+proc.Getenv(w.Env, "PATH"), "npm_config_update_notifier=false")
	return w
}

// must runs a script that has to succeed, and returns the last line of its output.
func (w worker) must(script string) string {
	w.Helper()
	output, ok := w.sh("{ " + script + "\n} 2>&1")
	if !ok {
		w.Fatalf("%s:\n%s", script, output)
	}
	return output[strings.LastIndex(output, "\n")+1:]
}

func (w worker) unconfined() worker {
	w.Guard = nil
	return w
}

// nodeProject makes a project, and two packages for it that need no registry.
const nodeProject = `echo '{"name": "app"}' >package.json
for name in one two; do
	mkdir -p package
	echo '{"name": "'$name'", "version": "1.0.0"}' >package/package.json
	tar czf $name.tgz package
done
`

func TestPnpmUsesTheSameStoreWhenConfined(t *testing.T) {
	tests := []struct{ name, choose, variable string }{
		{name: "the default"},
		{name: "in the data folder", variable: "XDG_DATA_HOME=$HOME/data"},
		{name: "in pnpm's home", variable: "PNPM_HOME=$HOME/pnpm"},
		{name: "the user's .npmrc", choose: "echo 'store-dir = ~/packages' >~/.npmrc"},
		{name: "pnpm's own settings", choose: "mkdir -p ~/.config/pnpm; echo store-dir=$HOME/rc >~/.config/pnpm/rc"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			w := withTools(t, "node", "pnpm")
			if tt.variable != "" {
				w.Env = proc.Setenv(w.Env, strings.ReplaceAll(tt.variable, "$HOME", proc.Getenv(w.Env, "HOME")))
			}
			w.must(nodeProject)
			w.unconfined().must(tt.choose + "\n:")
			got := w.must("pnpm add --offline ./one.tgz; pnpm store path")
			if want := w.unconfined().must("pnpm store path"); got != want {
				t.Errorf("the store is %s, want %s", got, want)
			}
		})
	}
}

func TestPnpmGoesOnWithTheStoreOfTheCheckout(t *testing.T) {
	w := withTools(t, "node", "pnpm")
	w.unconfined().must(nodeProject + "pnpm add --offline --store-dir ~/other-disk ./one.tgz")
	w.must("pnpm add --offline ./two.tgz; test ! -e .pnpm-store")
}

func TestAProjectCannotOpenAFolderByCallingItAStore(t *testing.T) {
	w := withTools(t, "node", "pnpm")
	w.unconfined().must("mkdir ~/.ssh")
	w.must("mkdir node_modules; echo store-dir=~/.ssh >.npmrc")
	w.must(`echo "storeDir: $HOME/.ssh/v10" >node_modules/.modules.yaml`)
	if _, ok := w.sh("touch ~/.ssh/key"); ok {
		t.Error("the folder is writable")
	}
}

func TestPnpmKeepsPinnedVersionsOutOfTheUsersPrograms(t *testing.T) {
	w := withTools(t, "node", "pnpm")
	own := filepath.Join(proc.Getenv(w.Env, "HOME"), "pnpm")
	testkit.WriteFile(t, filepath.Join(own, "pnpm"), "")
	w.Env = proc.Setenv(w.Env, "PNPM_HOME="+own)
	w.must(`mkdir -p "$PNPM_HOME/.tools"`)
	if _, ok := w.sh("touch ~/pnpm/program"); ok {
		t.Error("the user's folder is writable")
	}
}

func TestNpmInstallsIntoAConfiguredCacheWithoutAWarning(t *testing.T) {
	w := withTools(t, "node", "npm", "pnpm")
	w.unconfined().must(nodeProject + "npm install --offline ./one.tgz; echo cache=~/downloads >~/.npmrc")
	w.must("npm ci --offline >log 2>&1; test -d ~/downloads/_cacache; ! grep store-dir log")
}

func TestYarnThatIsNotOnPathHasItsCache(t *testing.T) {
	w := newWorker(t)
	testkit.WriteFile(t, filepath.Join(w.Dir, "yarn.lock"), "")
	w.must("mkdir -p ~/.yarn/berry/cache")
}

func TestUVCanInstallAPythonButNotChangeTheUsers(t *testing.T) {
	w := withTools(t, "uv")
	const install = `mkdir -p "$(uv python dir)/cpython"`
	w.must(install)
	w.unconfined().must("mkdir -p ~/.local/share/uv/python")
	if got, want := w.must("uv python dir"), w.unconfined().must("uv python dir"); got != want {
		t.Errorf("uv looks for Pythons in %s, want %s", got, want)
	}
	if _, ok := w.sh(install); ok {
		t.Error("the user's Pythons are writable")
	}
}

func TestCachesThatSettingsMoveAreWritable(t *testing.T) {
	tests := []struct{ tool, choose, show string }{
		{"go", "go env -w GOMODCACHE=$HOME/moved", "go env GOMODCACHE"},
		{"uv", `mkdir -p ~/.config/uv; echo "cache-dir = '$HOME/moved'" >~/.config/uv/uv.toml`, "uv cache dir"},
		{"poetry", "poetry config cache-dir ~/moved", "poetry config cache-dir"},
	}
	for _, tt := range tests {
		t.Run(tt.tool, func(t *testing.T) {
			t.Parallel()
			w := withTools(t, tt.tool)
			w.unconfined().must(tt.choose)
			w.must(`mkdir -p "$(` + tt.show + `)/entry"; test -d ~/moved/entry`)
		})
	}
}

func TestCargoCanLockANewHome(t *testing.T) {
	withTools(t, "cargo").must(": >~/.cargo/.package-cache; : >~/.cargo/.package-cache-mutate")
}

func TestPnpmStoreIsNotNamedWherePnpmIsNotUsed(t *testing.T) {
	env := []string{"HOME=" + testkit.TempDir(t)}
	if got := confine.ToolEnv(env, testkit.TempDir(t)); len(got) != len(env) {
		t.Errorf("got %q", got)
	}
}

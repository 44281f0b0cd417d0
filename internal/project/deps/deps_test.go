package deps

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// fixture is an owner's checkout and a worktree of it. Each file of source says which of the two it is in.
type fixture struct {
	t              *testing.T
	root, worktree string
	files, env     []string
}

func newFixture(t *testing.T, source map[string]string) *fixture {
	dir := testkit.TempDir(t)
	f := &fixture{t: t, root: filepath.Join(dir, "app"), worktree: filepath.Join(dir, "work trees", "a"), env: testkit.Env(t)}
	for name, text := range source {
		f.files = append(f.files, name)
		testkit.WriteFile(t, filepath.Join(f.root, name), strings.ReplaceAll(text, "WHERE", "checkout"))
		testkit.WriteFile(t, filepath.Join(f.worktree, name), strings.ReplaceAll(text, "WHERE", "worktree"))
	}
	return f
}

func newPythonFixture(t *testing.T) *fixture {
	f := newFixture(t, map[string]string{"pyproject.toml": "[project]", "src/app/__init__.py": "def main(): print('WHERE')"})
	f.env = proc.Setenv(f.env, "PYTHON="+testkit.Tool(t, "python3"))
	return f
}

func (f *fixture) shell(dir string, env []string, script string) string {
	f.t.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f *fixture) asOwner(script string) string {
	f.t.Helper()
	return f.shell(f.root, f.env, script)
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// stock is the same for each command of the fixture's run.
func (f *fixture) stock() Stock {
	dir := filepath.Dir(f.root)
	return Stock{Dir: filepath.Join(dir, "stock"), Records: filepath.Join(dir, "records")}
}

// find begins a command.
func (f *fixture) find() *Installed {
	installed := Find(f.t.Context(), f.root, f.files, f.env, f.stock())
	f.t.Cleanup(installed.Close)
	return installed
}

func (f *fixture) copyTo(installed *Installed, worktree string) error {
	_, err := installed.CopyTo(f.t.Context(), worktree, worktree+".env", func(string) bool { return false })
	return err
}

// ready gives the worktree its copies, and returns its environment.
func (f *fixture) ready() []string {
	f.t.Helper()
	installed := f.find()
	// An earlier worktree has the run make its own copy, so this one's has been through both.
	f.check(f.copyTo(installed, testkit.TempDir(f.t)))
	f.check(f.copyTo(installed, f.worktree))
	local, err := installed.Local(f.worktree, f.worktree+".env")
	if err != nil {
		f.t.Fatal(err)
	}
	return local.Apply(f.env)
}

// leadsToEach checks that the script runs the checkout's code for the owner, and the worktree's in the worktree.
func (f *fixture) leadsToEach(script string) {
	f.t.Helper()
	if got := f.shell(f.worktree, f.ready(), script); got != "worktree" {
		f.t.Errorf("in the worktree, %s ran the code of the %s", script, got)
	}
	if got := f.asOwner(script); got != "checkout" {
		f.t.Errorf("for the owner, %s ran the code of the %s", script, got)
	}
}

// The ways in which installers make a package importable. Each is run with $SITE set.
var editableInstalls = map[string]string{
	"a .pth file": `echo "$PWD/src" >"$SITE/app.pth"`,
	"an import finder": `echo 'import app_finder' >"$SITE/app.pth"
cat >"$SITE/app_finder.py" <<END
import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name == "app":
            return importlib.util.spec_from_file_location(name, "$PWD/src/app/__init__.py")
sys.meta_path.append(Finder)
END`,
}

const importApp = ` -c 'import app; app.main()'`

func TestAVirtualenvLeadsToTheWorktree(t *testing.T) {
	installs := map[string]string{
		"a copy of the source": `cp -R src/app "$SITE"; mkdir "$SITE/app-1.dist-info"; cd "$SITE/app-1.dist-info"
echo app/__init__.py,, >RECORD
echo '{"url": "file://'"$OLDPWD"'", "dir_info": {}}' >direct_url.json`,
	}
	for name, install := range editableInstalls {
		installs[name] = install
	}
	for name, install := range installs {
		for _, place := range []string{"app/venv", "outside"} {
			t.Run(name+" in "+place, func(t *testing.T) {
				t.Parallel()
				f := newPythonFixture(t)
				venv := filepath.Join(filepath.Dir(f.root), place)
				f.env = proc.Setenv(f.env, "VIRTUAL_ENV="+venv, "PATH="+venv+"/bin:"+proc.Getenv(f.env, "PATH"))
				f.asOwner(`"$PYTHON" -m venv --without-pip "$VIRTUAL_ENV"; SITE=$(echo "$VIRTUAL_ENV"/lib/*/site-packages)` + "\n" + install)
				testkit.WriteFile(t, filepath.Join(venv, "bin", "app"), "#!"+venv+"/bin/python -I\nimport app\napp.main()\n")
				f.leadsToEach("python -I" + importApp) // -I, so that the copy alone must do it
				f.leadsToEach("app")
				if got := f.shell(f.worktree, f.ready(), `python -c 'import sys; print(sys.prefix)'`); !within(got, f.worktree) {
					t.Errorf("pip would install into %s", got)
				}
			})
		}
	}
}

func TestASharedPythonLeadsToTheWorktree(t *testing.T) {
	for name, install := range editableInstalls {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newPythonFixture(t)
			f.asOwner(`SITE=$("$PYTHON" -c 'import site; print(site.getusersitepackages())'); mkdir -p "$SITE"
echo 'import os; os.environ["OWN_HOOK"] = "ran"' >"$SITE/sitecustomize.py"` + "\n" + install)
			f.leadsToEach(`"$PYTHON"` + importApp)
			const hook = `"$PYTHON" -c 'import os; print(os.environ.get("OWN_HOOK"))'`
			if got, want := f.shell(f.worktree, f.ready(), hook), f.asOwner(hook); got != want {
				t.Errorf("the owner's sitecustomize: got %s, want %s", got, want)
			}
		})
	}
}

func TestLinksAndLaunchersLeadToTheWorktree(t *testing.T) {
	f := newFixture(t, map[string]string{"package.json": `{"dependencies": {"copied": "file:packages/lib"}}`, "packages/lib/run": "#!/bin/sh\necho WHERE"})
	f.asOwner(`mkdir -p node_modules/.bin node_modules/.cache ../app-tools ../global ../sibling
ln -s ../packages/lib node_modules/relative
ln -s "$PWD/packages/lib" node_modules/absolute
ln -s "$PWD/packages/lib/run" ../global/linked
cp -R packages/lib node_modules/copied
ln -s ../../sibling node_modules/sibling
touch ../sibling/file node_modules/.cache/built
printf '#!/bin/sh\ntest -d "%s" && "%s"' "$PWD-tools" "$PWD/packages/lib/run" >node_modules/.bin/launcher
chmod +x node_modules/.bin/launcher`)
	f.env = proc.Setenv(f.env, "PATH="+f.root+"/packages/lib:"+filepath.Dir(f.root)+"/global:"+proc.Getenv(f.env, "PATH"))
	for _, script := range []string{
		"node_modules/relative/run", "node_modules/absolute/run", "node_modules/copied/run", "node_modules/.bin/launcher", "linked", "run",
	} {
		f.leadsToEach(script)
	}
	f.shell(f.worktree, f.env, "test -f node_modules/sibling/file; test ! -e node_modules/.cache; echo spoilt >>node_modules/.bin/launcher")
	f.asOwner("! grep spoilt node_modules/.bin/launcher")
}

func TestVariables(t *testing.T) {
	f := newFixture(t, map[string]string{"lib/a.rb": ""})
	f.asOwner("mkdir -p build .tools/bin env/bin env/conda-meta; touch key.pem build/app; chmod +x build/app; ln -s app ../alias")
	for entry, want := range map[string]string{
		"RUBYLIB=/usr/lib:ROOT/lib":  "/usr/lib:TREE/lib",
		"APP_LIB=ROOT/../alias/lib":  "TREE/lib",
		"LD_LIBRARY_PATH=ROOT/build": "TREE/build",
		"APP_BINARY=ROOT/build/app":  "TREE/build/app",
		"CERTIFICATE=ROOT/key.pem":   "ROOT/key.pem",
		"PATH=ROOT/.tools/bin":       "ROOT/.tools/bin",
		"PATH=ROOT/env/bin":          "ROOT/env/bin",
		"OTHER=ROOT-tools":           "ROOT-tools",
		"AGENT_TEAM_HOME=ROOT":       "ROOT",
		"CARGO_TARGET_DIR=/builds":   "",
	} {
		fill := strings.NewReplacer("ROOT", f.root, "TREE", f.worktree).Replace
		name, _, _ := strings.Cut(entry, "=")
		f.env = []string{fill(entry)}
		if got := proc.Getenv(f.ready(), name); got != fill(want) {
			t.Errorf("%s became %q, want %s", entry, got, want)
		}
	}
}

func TestOnlyAnInstallsOwnFilesAreCopied(t *testing.T) {
	f := newFixture(t, map[string]string{"Cargo.toml": "", "pyproject.toml": `version-file = "src/_version.py"`, "src/app.py": ""})
	f.asOwner("touch Cargo.lock src/_version.py src/secrets.py .env")
	f.ready()
	var got []string
	for _, name := range []string{"Cargo.lock", "src/_version.py", "src/secrets.py", ".env"} {
		if _, err := os.Stat(filepath.Join(f.worktree, name)); err == nil {
			got = append(got, name)
		}
	}
	if want := []string{"Cargo.lock", "src/_version.py"}; !slices.Equal(got, want) {
		t.Errorf("the worktree has %q, want %q", got, want)
	}
}

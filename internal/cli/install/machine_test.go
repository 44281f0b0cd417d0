package install

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// machine is a user's account with nothing of the tester's in it but Go's caches.
type machine struct {
	*testing.T
	user     string // $HOME, with a space in it
	checkout string // where install.sh is
	env      []string
}

// emptyMachine has no Go, and on PATH only what install.sh may use, which also shows that the script needs no more.
func emptyMachine(t *testing.T) *machine {
	t.Parallel()
	m := &machine{T: t, user: filepath.Join(testkit.TempDir(t), "a user")}
	m.env = []string{"HOME=" + m.user, "PATH=" + m.path("tools"), "GIT_CONFIG_NOSYSTEM=1"}
	m.must(os.MkdirAll(m.path("tools"), 0o755))
	m.provide("bash cat chmod dirname git grep ln mkdir mktemp mv readlink rm sed uname")
	if runtime.GOOS == "darwin" {
		m.provide("sysctl")
	}
	return m
}

// provide puts more of the system's tools on PATH.
func (m *machine) provide(tools string) {
	m.Helper()
	for tool := range strings.FieldsSeq(tools) {
		path, err := exec.LookPath(tool)
		m.must(err)
		m.must(os.Symlink(path, m.path("tools/"+tool)))
	}
}

func (m *machine) provideGo() {
	m.Helper()
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOROOT").Output()
	m.must(err)
	dirs := strings.Split(string(caches), "\n")
	m.env = append(m.env, "GOCACHE="+dirs[0], "GOMODCACHE="+dirs[1], "GOPROXY=off", "GOTOOLCHAIN=local",
		"PATH="+m.path("tools")+":"+filepath.Join(dirs[2], "bin"))
	// Go's telemetry would go on writing to the home after the test has ended.
	m.write(".config/go/telemetry/mode", "off")
	m.write("Library/Application Support/go/telemetry/mode", "off")
}

// newMachine gives the real script a checkout of two tiny commands, which build in a moment.
func newMachine(t *testing.T, checkout string) *machine {
	m := emptyMachine(t)
	m.provideGo()
	m.checkout = m.path(checkout)
	m.copyIn(checkout, "install.sh")
	m.write(checkout+"/go.mod", "module agent-team\n\ngo 1.26.0\n")
	m.write(checkout+"/roster/starter.jsonc", "the starter")
	m.write(checkout+"/roster/team.schema.json", "the schema")
	m.write(checkout+"/cmd/team/main.go", program("team 1"))
	m.write(checkout+"/cmd/claude-ask/main.go", program("claude-ask 1"))
	return m
}

// copyIn copies files and folders of the real checkout, committed or not, into dir.
func (m *machine) copyIn(dir string, names ...string) {
	m.Helper()
	for _, name := range names {
		from := filepath.Join(testkit.Root(), name)
		if data, err := os.ReadFile(from); err == nil {
			testkit.WriteFile(m, m.path(dir+"/"+name), string(data))
		} else {
			m.must(os.CopyFS(m.path(dir+"/"+name), os.DirFS(from)))
		}
	}
}

func program(says string) string { return "package main\n\nfunc main() { print(`" + says + "`) }\n" }

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.user, name) }

// write replaces a link at name, never what it points to.
func (m *machine) write(name, content string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	m.must(os.RemoveAll(m.path(name)))
	m.must(os.WriteFile(m.path(name), []byte(content), 0o755))
}

func (m *machine) run(wantCode int, program string, args ...string) string {
	m.Helper()
	var out bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = m.user, m.env, &out, &out
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantCode {
		m.Fatalf("%s %v: %v, want exit %d\n%s", program, args, err, wantCode, &out)
	}
	return out.String()
}

// shell runs commands in the user's folder, with args as $1 and on.
func (m *machine) shell(commands string, args ...string) string {
	m.Helper()
	return m.run(0, m.path("tools/bash"), append([]string{"-ec", commands, "bash"}, args...)...)
}

// install starts the script with bash itself: a file that was just written may be busy to exec.
func (m *machine) install(wantCode int, args ...string) string {
	m.Helper()
	return m.run(wantCode, m.path("tools/bash"), append([]string{filepath.Join(m.checkout, "install.sh")}, args...)...)
}

func (m *machine) says(out string, wants ...string) {
	m.Helper()
	for _, want := range wants {
		if !strings.Contains(out, want) {
			m.Errorf("the output lacks %q:\n%s", want, out)
		}
	}
}

func (m *machine) read(name string) string {
	m.Helper()
	data, err := os.ReadFile(m.path(name))
	m.must(err)
	return string(data)
}

func (m *machine) holds(name, want string) {
	m.Helper()
	if got, err := os.ReadFile(m.path(name)); err != nil || string(got) != want {
		m.Errorf("%s holds %.80q (%v), want %q", name, got, err, want)
	}
}

func (m *machine) lists(dir, want string) {
	m.Helper()
	entries, _ := os.ReadDir(m.path(dir))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != want {
		m.Errorf("%s has %q, want %q", dir, got, want)
	}
}

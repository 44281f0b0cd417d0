package results

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"agent-team/internal/testkit"
)

var (
	record = flag.String("record", "", "record this file of testdata/recorded anew: PROJECT or PROJECT-VERSION")
	hide   = flag.String("hide", "", "a pattern for the folders of the runners, which are recorded as /tools")
)

// recordedRoot stands for the checkout in what is recorded.
const recordedRoot = "/checkout"

// example is a command of a project in testdata/projects, and what must be read from it. See testdata/README.md.
type example struct {
	counts, unfinished, command string
	tests                       [][]string
}

type project struct {
	version  string // The command that prints the runner's version.
	examples []example
	files    []txtar.File
}

func loadProject(t testing.TB, recording string) project {
	t.Helper()
	name, _, _ := strings.Cut(recording, "-")
	archive, err := txtar.ParseFile(filepath.Join("testdata", "projects", name+".txtar"))
	must(t, err)
	version, list, _ := strings.Cut(strings.TrimSpace(string(archive.Comment)), "\n\n")
	p := project{version: strings.TrimPrefix(version, "version: "), files: archive.Files}
	for line := range strings.SplitSeq(list, "\n") {
		if !strings.HasPrefix(line, "\t") {
			parts := strings.SplitN(line, " | ", 3)
			p.examples = append(p.examples, example{counts: parts[0], unfinished: parts[1], command: parts[2]})
			continue
		}
		parts := strings.Split(line+"|", "|")
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		last := &p.examples[len(p.examples)-1]
		last.tests = append(last.tests, parts)
	}
	return p
}

func (p project) checkout(t testing.TB) string {
	root := testkit.TempDir(t)
	for _, file := range p.files {
		testkit.WriteFile(t, filepath.Join(root, file.Name), string(file.Data))
	}
	return root
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// execute runs a command as a gate is run.
func execute(t testing.TB, root, command string, env []string) Run {
	t.Helper()
	run := Run{Command: command, Root: root, Dir: t.TempDir(), Began: time.Now()}
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = root
	cmd.Env = append(env, Env(env, run.Dir)...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	run.Output, run.Exit = string(out), cmd.ProcessState.ExitCode()
	return run
}

var (
	reportPath = regexp.MustCompile(`/(TEST-[^/]*|junit)\.xml$|^build/Makefile$`)
	// These parts of a report describe the machine, or are long and say nothing.
	machineFacts = regexp.MustCompile(`(?s)<properties>.*?</properties>| hostname="[^"]*"| xsi:\w+="[^"]*"` +
		`|\tat (?:org\.|java\.|jdk\.|worker\.)[^\n<]*\n`)
)

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("needs -record and the runner")
	}
	p := loadProject(t, *record)
	env := testkit.Env(t, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8", testkit.GoCache(t))
	for _, name := range []string{"RUSTUP_HOME", "MAVEN_OPTS", "GRADLE_OPTS", "GRADLE_USER_HOME"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	tools := regexp.MustCompile(*hide)
	archive := &txtar.Archive{Comment: []byte(execute(t, t.TempDir(), p.version, env).Output)}
	for i, e := range p.examples {
		run := execute(t, p.checkout(t), e.command, env)
		add := func(name, text string) {
			text = strings.ReplaceAll(text, run.Root, recordedRoot)
			if *hide != "" {
				text = tools.ReplaceAllString(text, "/tools")
			}
			archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprint(i, "/", name), Data: []byte(text)})
		}
		add("run", fmt.Sprintf("%s\n%d\n%s", e.command, run.Exit, run.Output))
		must(t, fs.WalkDir(os.DirFS(run.Root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !reportPath.MatchString(name) {
				return err
			}
			info, err := entry.Info()
			must(t, err)
			data, err := os.ReadFile(filepath.Join(run.Root, name))
			age := "new/"
			if info.ModTime().Before(run.Began) {
				age = "old/"
			}
			if strings.HasSuffix(name, ".xml") || strings.Contains(e.command, "make test") {
				add(age+name, machineFacts.ReplaceAllString(string(data), ""))
			}
			return err
		}))
	}
	must(t, os.WriteFile(filepath.Join("testdata", "recorded", *record+".txtar"), txtar.Format(archive), 0o644))
}

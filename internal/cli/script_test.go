package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"agent-team/internal/engine"
	"agent-team/internal/testkit"
)

// TestScripts runs the scenarios in testdata/script with the real team binary, real git and testdata/member.sh.
func TestScripts(t *testing.T) {
	bin := filepath.Dir(testkit.Binary(t, "team"))
	testkit.Binary(t, "claude-ask")
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(testkit.Root(), "testdata", "script"),
		RequireExplicitExec: true,
		Condition:           holds,
		Setup: func(env *testscript.Env) error {
			scenario := env.T().(testing.TB) // so that a data race fails the scenario that had it
			env.Values[scenarioKey{}] = scenario
			member := filepath.Join(testkit.Root(), "testdata", "member.sh")
			env.Vars = testkit.Env(scenario, "WORK="+env.WorkDir, "MEMBER="+member)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("GOCACHE", strings.TrimPrefix(testkit.GoCache(t), "GOCACHE="))
			env.Setenv("AGENT_TEAM_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			env.Defer(func() { stopEngines(bin, env) })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"project": project, "plan": writePlan, "exits": exits, "json": jsonAt, "calls": calls, "await": await, "gone": gone, "runid": runID,
			"hosted": hosted, "killengine": killEngine, "confined": confined, "nolandlock": noLandlock,
			"faraway": faraway, "nolistener": noListener,
			"tool": tool, "github": github, "action": action,
		},
	})
}

// project [ROSTER-KEYS] commits project/ as a repository, goes there, and writes a roster of scripted
// members: lead plans, small, mid and big execute, and critic judges. ROSTER-KEYS is more JSON for it.
func project(ts *testscript.TestScript, _ bool, args []string) {
	var members []string
	for _, name := range []string{"lead", "small", "mid", "big", "critic"} {
		command, _ := json.Marshal(fmt.Sprintf(`'%s' %s <channel> "<prompt>"`, ts.Getenv("MEMBER"), name))
		members = append(members, fmt.Sprintf(
			`{"name": %[1]q, "provider": %[1]q, "model": %[1]q, "invoke": {"method": "wrapper", "consult": %[2]s, "worker": %[2]s}}`, name, command))
	}
	roster := `{"members": [` + strings.Join(members, ",\n") + `],
"assignment": {"orchestrator": "lead", "executor": {"trivial": "small", "default": "mid", "hard": "big"}, "plan_auditor": "critic", "verifier": "critic"},
` + strings.Join(args, ",\n") + "}\n"
	work := ts.Getenv("WORK")
	for name, text := range map[string]string{"home/team.json": roster, "project/README": "one\ntwo\nthree\nfour\nfive\n"} {
		ts.Check(os.MkdirAll(filepath.Dir(filepath.Join(work, name)), 0o755))
		if _, err := os.Stat(filepath.Join(work, name)); err != nil {
			ts.Check(os.WriteFile(filepath.Join(work, name), []byte(text), 0o644))
		}
	}
	ts.Check(ts.Chdir(filepath.Join(work, "project")))
	ts.Check(ts.Exec("sh", "-ec", `git init -q -b main; git config user.name User; git config user.email user@example.com; git add -A; git commit -qm start`))
}

// plan ID[:DEPENDENCY,...]... writes a plan.json whose subtasks each make ID.txt, as the scripted executor does.
func writePlan(ts *testscript.TestScript, _ bool, args []string) {
	var subtasks []string
	for _, arg := range args {
		id, after, _ := strings.Cut(arg, ":")
		dependencies, _ := json.Marshal(strings.FieldsFunc(after, func(r rune) bool { return r == ',' }))
		subtasks = append(subtasks, fmt.Sprintf(
			`{"id": "%[1]s", "goal": "GOAL-%[1]s", "acceptance": ["CRITERION-%[1]s"], "test": "test -f %[1]s.txt", "depends_on": %[2]s}`, id, dependencies))
	}
	text := `{"summary": "Make files.", "subtasks": [` + strings.Join(subtasks, ",\n") + "]}\n"
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "plan.json"), []byte(text), 0o644))
}

// exits CODE COMMAND... is exec with an exact exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // Exec returns it bare
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH VALUE [PATH VALUE]... checks the last stdout. A string stands bare, and any other value as compact JSON.
// ! json PATH... checks that it has nothing at those paths.
func jsonAt(ts *testscript.TestScript, negated bool, args []string) {
	out := ts.ReadFile("stdout")
	if !gjson.Valid(out) {
		ts.Fatalf("stdout is not one JSON value")
	}
	if negated {
		for _, path := range args {
			if value := gjson.Get(out, path); value.Exists() {
				ts.Fatalf("%s is %s, want it missing", path, value.Raw)
			}
		}
		return
	}
	if len(args) == 0 || len(args)%2 != 0 {
		ts.Fatalf("usage: json PATH VALUE [PATH VALUE]...")
	}
	for i := 0; i < len(args); i += 2 {
		path, want := args[i], args[i+1]
		value := gjson.Get(out, path)
		if !value.Exists() {
			ts.Fatalf("%s is missing, want %q", path, want)
		}
		got := value.Str
		if value.Type != gjson.String {
			got = value.Get("@ugly").Raw
		}
		if got != want {
			ts.Fatalf("%s is %s, want %s", path, got, want)
		}
	}
}

// await NAME waits for a file in $WORK, such as one that a member signals.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0]+" to appear", func() bool {
		_, err := os.Stat(filepath.Join(ts.Getenv("WORK"), args[0]))
		return err == nil
	})
}

// gone FILE waits until the process whose id is in the file has ended.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0])))
	ts.Check(err)
	eventually(ts, "the process to end", func() bool { return !testkit.Alive(pid) })
}

func eventually(ts *testscript.TestScript, what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}

// runid sets $RUN to the latest run, $RUNDIR to its folder and $TREES to the folder of its worktrees.
func runID(ts *testscript.TestScript, _ bool, _ []string) {
	runs, err := filepath.Glob(filepath.Join(ts.Getenv("AGENT_TEAM_HOME"), "runs", "2*"))
	if err != nil || len(runs) == 0 {
		ts.Fatalf("there is no run")
	}
	dir := runs[len(runs)-1]
	ts.Setenv("RUN", filepath.Base(dir))
	ts.Setenv("RUNDIR", dir)
	ts.Setenv("TREES", filepath.Join(ts.Getenv("XDG_STATE_HOME"), "agent-team", "worktrees", filepath.Base(dir)))
}

// hosted makes lead the host session, and mid one of its subagents.
func hosted(ts *testscript.TestScript, _ bool, _ []string) {
	path := filepath.Join(ts.Getenv("AGENT_TEAM_HOME"), "team.json")
	roster := ts.ReadFile(path)
	for name, method := range map[string]string{"lead": "current-session", "mid": "agent-tool"} {
		roster = regexp.MustCompile(`("model": "`+name+`", "invoke": \{"method": )[^}]*`).ReplaceAllString(roster, `$1"`+method+`"`)
	}
	ts.Check(os.WriteFile(path, []byte(roster), 0o644))
}

// killengine kills the detached engine of $RUN, which it knows by this scenario's lock file.
func killEngine(ts *testscript.TestScript, _ bool, _ []string) {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(filepath.Join(ts.Getenv("RUNDIR"), "engine.lock"))))
	ts.Check(err)
	ts.Check(syscall.Kill(pid, syscall.SIGKILL))
	eventually(ts, "the engine to die", func() bool { return !engine.Live(ts.Getenv("RUNDIR")) })
}

// stopEngines leaves no detached engine behind a scenario that failed.
func stopEngines(bin string, env *testscript.Env) {
	runs, _ := filepath.Glob(filepath.Join(env.WorkDir, "home", "runs", "2*"))
	for _, dir := range runs {
		if engine.Live(dir) {
			stop := exec.Command(filepath.Join(bin, "team"), "stop", filepath.Base(dir))
			stop.Env = env.Vars
			_ = stop.Run()
		}
	}
}

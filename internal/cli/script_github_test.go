package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"

	"agent-team/internal/testkit"
	"agent-team/internal/testkit/githubserver"
)

// scenarioKey is where a scenario's values have its test.
type scenarioKey struct{}

func scenarioOf(ts *testscript.TestScript) testing.TB { return ts.Value(scenarioKey{}).(testing.TB) }

func setenv(ts *testscript.TestScript, pairs ...string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		ts.Setenv(name, value)
	}
}

// tool NAME... puts real programs on PATH, in $WORK/tools. Without one the scenario is skipped.
func tool(ts *testscript.TestScript, _ bool, names []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "tools")
	ts.Check(os.MkdirAll(dir, 0o755))
	for _, name := range names {
		ts.Check(os.Symlink(testkit.Tool(scenarioOf(ts), name), filepath.Join(dir, name)))
	}
	ts.Setenv("PATH", dir+string(os.PathListSeparator)+ts.Getenv("PATH"))
}

// github makes the project a clone of acme/app on a scripted GitHub, whose issues are in $WORK/github/state.json.
// $BARE is that repository.
func github(ts *testscript.TestScript, _ bool, _ []string) {
	tool(ts, false, []string{"gh"})
	dir := filepath.Join(ts.Getenv("WORK"), "github")
	ts.Setenv("BARE", filepath.Join(dir, "acme", "app.git"))
	setenv(ts, githubserver.Start(scenarioOf(ts), dir).Env...)
	ts.Check(ts.Exec("sh", "-ec", `git clone -q --bare . "$BARE"; git remote add origin "$0.git"; git fetch -q`, githubserver.URL))
}

// action [INPUT=VALUE]... runs the steps of action/action.yml as a runner would, and fails at the first that fails.
// In a value, \n stands for a line break.
func action(ts *testscript.TestScript, negated bool, args []string) {
	var definition struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	folder := filepath.Join(testkit.Root(), "action")
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(filepath.Join(folder, "action.yml"))), &definition))
	var inputs []string
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		if _, known := definition.Inputs[name]; !known {
			ts.Fatalf("the action has no input %q", name)
		}
		inputs = append(inputs, "${{ inputs."+name+" }}", strings.ReplaceAll(value, `\n`, "\n"))
	}
	for name, input := range definition.Inputs {
		inputs = append(inputs, "${{ inputs."+name+" }}", input.Default)
	}
	var err error
	for i := 0; i < len(definition.Runs.Steps) && err == nil; i++ {
		step := definition.Runs.Steps[i]
		command := []string{"GITHUB_ACTION_PATH=" + folder}
		for name, value := range step.Env {
			command = append(command, name+"="+strings.NewReplacer(inputs...).Replace(value))
		}
		if strings.Contains(step.Run, "${{") {
			ts.Fatalf("a step fills a template into its shell line: %s", step.Run)
		}
		err = ts.Exec("env", append(command, "bash", "-eo", "pipefail", "-c", step.Run)...)
	}
	if (err != nil) != negated {
		ts.Fatalf("the action ended with: %v", err)
	}
}

package results

import (
	"path/filepath"
	"testing"

	"agent-team/internal/testkit"
)

func TestEnvKeepsWhatIsSet(t *testing.T) {
	stored := testkit.WriteFile(t, filepath.Join(t.TempDir(), "env"), "GOPROXY=off\nGOFLAGS=-tags=db\n")
	tests := []struct {
		env        []string
		name, want string
	}{
		{[]string{"PYTEST_ADDOPTS=-x", "PYTEST_ADDOPTS=-q"}, "PYTEST_ADDOPTS", "-q -rpxXEf"},
		{[]string{"PYTEST_ADDOPTS=-p no:terminal"}, "PYTEST_ADDOPTS", ""},
		{[]string{"GOENV=" + stored}, "GOFLAGS", "-test.v=true -tags=db"},
		{[]string{"GOENV=" + stored, "GOFLAGS=-race"}, "GOFLAGS", "-test.v=true -race"},
		{[]string{"CTEST_OUTPUT_ON_FAILURE=0"}, "CTEST_OUTPUT_ON_FAILURE", ""},
	}
	for _, tt := range tests {
		got := lookup(Env(tt.env, t.TempDir()), tt.name)
		if got != tt.want {
			t.Errorf("%s with %q is %q, want %q", tt.name, tt.env, got, tt.want)
		}
	}
}

func TestOtherGoCommandsPrintNoMore(t *testing.T) {
	root, env := loadProject(t, "go").checkout(t), testkit.Env(t, testkit.GoCache(t))
	const command = "go build ./empty && go vet ./empty && go generate ./empty && go mod tidy && go list -m"
	run := execute(t, root, command, env)
	if run.Exit != 0 || run.Output != "shop\n" {
		t.Errorf("exit %d, output %q", run.Exit, run.Output)
	}
}

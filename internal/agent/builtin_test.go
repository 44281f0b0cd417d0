package agent

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/roster"
	"agent-team/internal/testkit"
)

func TestTheListHasEveryBackendThatDescribesItself(t *testing.T) {
	var listed, described []string
	for _, b := range Builtins() {
		listed = append(listed, b.Name())
		if _, generic := b.(backend.Generic); generic != (catalog.Named(b.Name()).Agent != "") {
			t.Errorf(`%s must have "agent" in its about.json if it is a backend.Generic, and only then`, b.Name())
		}
	}
	for _, about := range catalog.All() {
		described = append(described, about.Name)
	}
	if slices.Sort(listed); !slices.Equal(listed, described) {
		t.Errorf("Builtins has %v, and the folders with an about.json are %v", listed, described)
	}
}

func TestTheSchemaOffersTheListedMethods(t *testing.T) {
	var offered []string
	for _, method := range gjson.GetBytes(roster.Schema(), "properties.members.items.properties.invoke.properties.method.examples").Array() {
		offered = append(offered, method.Str)
	}
	want := append(Methods(), roster.AgentTool, roster.CurrentSession)
	if slices.Sort(want); !slices.Equal(offered, want) {
		t.Errorf("the examples of method in roster/team.schema.json are %q, want %q", offered, want)
	}
}

const backends = "agent-team/internal/agent/backend/"

func TestEachWrapperIsOfOneListedBackend(t *testing.T) {
	commands, err := os.ReadDir(filepath.Join(testkit.Root(), "cmd"))
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range commands {
		name, isWrapper := strings.CutSuffix(command.Name(), "-ask")
		if !isWrapper {
			continue
		}
		if !slices.Contains(Methods(), command.Name()) {
			t.Errorf("cmd/%s is none of the methods %v", command.Name(), Methods())
		}
		// A backend may build on another, as acp does on grok, so what it needs is the measure.
		want, got := linked(t, backends+name), linked(t, "agent-team/cmd/"+command.Name())
		if !slices.Equal(got, want) {
			t.Errorf("cmd/%s links the backends %v, want %v", command.Name(), got, want)
		}
	}
}

// linked lists the backends that importing the package brings in.
func linked(t *testing.T, pkg string) (names []string) {
	out, err := exec.Command("go", "list", "-deps", pkg).Output()
	if err != nil {
		t.Fatalf("go list %s: %v", pkg, err)
	}
	for dependency := range strings.FieldsSeq(string(out)) {
		if name, ok := strings.CutPrefix(dependency, backends); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

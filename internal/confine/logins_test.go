package confine_test

import (
	"path/filepath"
	"slices"
	"testing"

	"agent-team/internal/confine"
	"agent-team/internal/testkit"
)

func TestDeniedGoesAroundWhatIsShown(t *testing.T) {
	dir := testkit.TempDir(t)
	at := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"runs/1/brief", "runs/2/brief", "keys/id"} {
		testkit.WriteFile(t, at(name), "")
	}
	sight := confine.Sight{Hidden: []string{at("keys"), at("keys/id"), at("runs")}, Shown: []string{at("runs/2")}}
	if got, want := sight.Denied(), []string{at("keys"), at("runs/1")}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

func TestTheTestedVersionsAreThePinnedOnes(t *testing.T) {
	manifest, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", "agents", "package.json"))
	if err != nil {
		t.Fatal(err)
	}
	for name, pinned := range gjson.GetBytes(manifest, "dependencies").Map() {
		words := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '-' })
		if !slices.ContainsFunc(words, func(word string) bool { return tested(word) == pinned.Str }) {
			t.Errorf("%s is pinned at %s, which no about.json gives as the tested version", name, pinned.Str)
		}
	}
}

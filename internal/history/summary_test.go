package history

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/engine"
	"agent-team/internal/testkit/surface"
)

func TestSummaryFormatFollowsItsKeys(t *testing.T) {
	digests := map[int]string{1: "d275e4a498a2", 2: "895c4a2b9a37", 3: "cfa1602f55e4"}
	keys := surface.Keys("summary", reflect.TypeFor[summary]())
	slices.Sort(keys)
	if got := engine.Digest(strings.Join(keys, "\n")); got != digests[summaryFormat] {
		t.Errorf("a summary's keys have changed: raise summaryFormat, and list it here with %q", got)
	}
}

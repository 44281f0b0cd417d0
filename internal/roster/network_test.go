package roster

import (
	"encoding/json"
	"testing"
)

func TestNetworkSurvivesTheJournal(t *testing.T) {
	for text, want := range map[string][2]bool{
		`null`: {false, false}, `"open"`: {true, false}, `[]`: {false, true}, `["*.a.test:443"]`: {false, true},
	} {
		stored, err := json.Marshal(mustLoad(t, `{"rules": {"network": `+text+`}}`).Rules)
		must(t, err)
		var rules Rules
		must(t, json.Unmarshal(stored, &rules))
		equal(t, text+" is open, a list", [2]bool{rules.Network.IsOpen(), rules.Network.IsList()}, want)
	}
}

func TestBadNetworkIsRefused(t *testing.T) {
	for _, text := range []string{
		`{"rules": {"network": ["https://a.test"]}}`, `{"rules": {"network": ["open", "a.test"]}}`,
		`{"rules": {"network": true}}`, member(`"network": ["a.test:x"], "invoke": {"method": "claude-ask"}`),
	} {
		if _, err := loadText(t, text); err == nil {
			t.Errorf("%s loads", text)
		}
	}
}

func TestOnlyANarrowerNetworkNeedsNoTrust(t *testing.T) {
	for _, tt := range []struct {
		project, below Network
		want           bool
	}{
		{Network{}, nil, true},
		{Network{"a.test"}, nil, false},
		{Network{"open"}, nil, false},
		{Network{"a.test"}, Network{"open"}, true},
		{Network{"a.test"}, Network{"a.test", "b.test"}, true},
		{Network{"open"}, Network{"a.test"}, false},
	} {
		for rule := range (&Rules{Network: tt.project}).All() {
			if rule.Key == "network" && rule.safeOver(Rules{Network: tt.below}) != tt.want {
				t.Errorf("%q over %q: want %t", tt.project, tt.below, tt.want)
			}
		}
	}
}

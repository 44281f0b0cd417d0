package git

import "testing"

func TestLeadsOut(t *testing.T) {
	targets := map[string]string{
		"absolute": "/etc/hosts", "up": "../other", "docs/inside": "../README", "docs/out": "../../other",
		"docs/top": "..", "through": "docs/top/..", "second": "absolute", "loop": "loop",
	}
	for name, want := range map[string]bool{
		"absolute": true, "up": true, "docs/out": true, "through": true, "second": true,
		"docs/inside": false, "docs/top": false, "loop": false,
	} {
		if got := leadsOut(name, targets); got != want {
			t.Errorf("%s leads out: %v", name, got)
		}
	}
}

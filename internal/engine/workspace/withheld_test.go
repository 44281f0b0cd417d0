package workspace

import "testing"

func TestOnlyAToolsOwnWordsSuggestAMissingLogin(t *testing.T) {
	for line, want := range map[string]bool{
		"git@example.com: Permission denied (publickey).":    true,
		"NoCredentialsError: Unable to locate credentials":   true,
		"  ok should reject a bad token":                     false,
		"FAILED test_api.py::test_unauthorized - assert 200": false,
		"expected 401 Unauthorized with invalid credentials": false,
	} {
		if got := loginWords.MatchString(line); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

package publish

import (
	"strings"
	"testing"
)

func TestARejectionGetsTheHintForItsCause(t *testing.T) {
	const unread = "\nfatal: Could not read from remote repository."
	const rules = "remote: error: GH013: Repository rule violations found for refs/heads/fix.\n"
	tests := []struct{ said, want string }{
		{"git@github.com: Permission denied (publickey)." + unread, "ssh-add"},
		{"Host key verification failed." + unread, "git ls-remote origin"},
		{"fatal: could not read Username for 'https://github.com': No such device or address", "gh auth setup-git"},
		{"ERROR: Permission to acme/app.git denied to me." + unread, "gh repo fork"},
		{"fatal: unable to access 'https://github.com/a/b/': The requested URL returned error: 403", "gh repo fork"},
		{"remote: The 'acme' organization has enabled or enforced SAML SSO.\nreturned error: 403", "single sign-on"},
		{"remote: This repository was archived so it is read-only.\nreturned error: 403", "archived"},
		{"ERROR: Repository not found." + unread, "git remote -v"},
		{"(refusing to allow an OAuth App to create or update workflow `ci.yml` without `workflow` scope)", "--scopes"},
		{rules + "remote: - Cannot create ref due to creations being restricted.", "rules refuse it"},
		{rules + "remote: - Commits must have verified signatures.", "commit.gpgSign"},
		{rules + "remote: - Push cannot contain secrets", "for a secret"},
		{"remote: error: GH006: Protected branch update failed", "team pr 1 --branch NAME"},
		{"remote: error: GH007: Your push would publish a private email address.", "user.email"},
		{"remote: error: GH001: Large files detected.", "too large"},
		{"ssh: Could not resolve hostname github.com" + unread, "network"},
		{"ssh: connect to host github.com port 22: Operation timed out" + unread, "network"},
		{"ssh: connect to host github.com port 22: No route to host" + unread, "network"},
		{"Connection closed by 192.0.2.1 port 22" + unread, "network"},
		{"the remote did not answer for 5m0s", "network"},
		{"[remote rejected] (pre-receive hook declined)", ""},
	}
	for _, tt := range tests {
		got := hintFor(tt.said, "origin", "team pr 1")
		if !strings.Contains(got, tt.want) || (got == "") != (tt.want == "") {
			t.Errorf("%q gets the hint %q, want one with %q", tt.said, got, tt.want)
		}
	}
}

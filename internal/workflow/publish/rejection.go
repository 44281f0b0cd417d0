package publish

import (
	"regexp"
	"strings"
)

// rejections are the causes for which a remote cannot be reached or refuses a push, by what git, ssh and GitHub say.
// The first that matches counts: GitHub reports several causes as a broken rule, and ssh's end in general words.
// In a hint, {remote} is the remote, and {again} is the command that was given.
var rejections = []struct{ words, hint string }{
	{`Host key verification failed`,
		"ssh does not trust that host yet, and cannot ask here; to see its question: git ls-remote {remote} HEAD"},
	{`Permission denied \(.*publickey`,
		"the host took none of your ssh keys, and no passphrase can be asked for here; to load your key: ssh-add"},
	{`SAML SSO`, "the organisation wants single sign-on: authorise your token or key for it in GitHub's settings"},
	{`could not read (Username|Password)|Authentication failed|Invalid username or`,
		"git has no valid login, and cannot ask for one here; to let it use gh's: gh auth setup-git"},
	{`refusing to allow .* workflow`,
		"the change edits a workflow, which your token may not; to allow gh's: gh auth refresh --scopes workflow"},
	{`GH009|Push cannot contain secrets`,
		"GitHub takes something for a secret; if it is none, allow it at the address above, or else have it " +
			"taken out, and name a new branch: {again} --branch NAME"},
	{`GH007`, "your address is private on GitHub; set user.email to your noreply address, and commit anew: " +
		"{again} --branch NAME"},
	{`GH001`, "a file is too large for GitHub; have it taken out, and name a new branch: {again} --branch NAME"},
	{`verified signatures`, "commits must be signed there; set commit.gpgSign, and commit anew: {again} --branch NAME"},
	{`GH013|GH006|rule violations|protected branch`,
		"the repository's rules refuse it, as above; for another name or message: {again} --branch NAME [-m MESSAGE]"},
	{`was archived`, "the repository is archived, so only its owner can make it take a push again"},
	{`Permission to \S+ denied|Write access to repository not granted|marked as read only|returned error: 403`,
		"your login may not push to {remote}; to push to a fork of your own: gh repo fork --remote"},
	{`(?i)repository.* not found|does not appear to be a git repository`,
		"{remote} is not there, or your login may not see it; to see its address: git remote -v"},
	{`(?i)could not resolve|failed to connect|timed out|connection (refused|reset|closed)|no route to host|` +
		`unreachable|too slow|did not answer|returned error: (5\d\d|429)`,
		"{remote} did not answer; check your network and proxy, or wait"},
}

// hintFor returns the hint for what git said, or "" where the cause is not known and its own words must do.
func hintFor(said, remote, again string) string {
	for _, rejection := range rejections {
		if regexp.MustCompile(rejection.words).MatchString(said) {
			return strings.NewReplacer("{remote}", remote, "{again}", again).Replace(rejection.hint)
		}
	}
	return ""
}

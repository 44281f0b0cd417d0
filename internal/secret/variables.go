// Package secret tells which variables and which text are secrets.
package secret

import (
	"regexp"
	"strings"
)

var (
	// secretName matches whole words, so that GIT_AUTHOR_NAME, GOPRIVATE and TOKENIZERS_PARALLELISM are not taken.
	secretName = regexp.MustCompile(`(^|_)(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|AUTHTOKEN)(_|$)|` +
		`_(KEY|PAT|PASS|PWD|AUTH|WEBHOOK|WEBHOOK_URL)$|PASSWORD$|(^|_)(API|ACCESS|PRIVATE|SIGNING|MASTER)_KEY(_|$)|` +
		`^(OP_SESSION_.*|BW_SESSION|SSHPASS)$`)
	secretValue = regexp.MustCompile(`^(gh[pousr]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}|sk-[\w-]{20}|[sr]k_live_\w{16}|` +
		`xai-\w{30}|xox[abprs]-[\w-]{10}|(AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|npm_\w{36}|pypi-[\w-]{50}|hf_\w{30}|` +
		`-----BEGIN [A-Z ]*PRIVATE KEY)`)
)

// IsName reports whether a variable's name marks it as a secret.
func IsName(name string) bool { return secretName.MatchString(strings.ToUpper(name)) }

// IsVariable reports whether a variable's name or its value marks it as a secret.
func IsVariable(name, value string) bool {
	return value != "" && (IsName(name) || secretValue.MatchString(value))
}

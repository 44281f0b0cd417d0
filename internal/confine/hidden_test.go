package confine_test

import (
	"slices"
	"testing"

	"agent-team/internal/confine"
)

func TestWhichVariablesAreWithheld(t *testing.T) {
	withheld := []string{
		"AWS_SECRET_ACCESS_KEY", "GH_TOKEN", "LDAP_PWD", "OPENAI_API_KEY", "SMTPPASSWORD", "SSHPASS", "SSH_AUTH_SOCK",
		"TWINE_PASSWORD", "db_password",
	}
	kept := []string{
		"DATABASE_URL", "PGPASSWORD", "DOCKER_HOST", "GIT_CONFIG_KEY_0", "GIT_AUTHOR_NAME", "GOPRIVATE", "SSL_CERT_FILE",
		"TOKENIZERS_PARALLELISM", "PWD", "OLDPWD", "MYSQL_PWD",
		"POETRY_HTTP_BASIC_OURS_PASSWORD", "CARGO_REGISTRIES_OURS_TOKEN", "STRIPE_TEST_KEY",
	}
	var env []string
	for _, name := range slices.Concat(withheld, kept) {
		env = append(env, name+"=value")
	}
	policy := confine.Policy{KeepsSecrets: true, PassEnv: []string{"STRIPE_*"}}
	if got := policy.Withheld(env); !slices.Equal(got, withheld) {
		t.Errorf("withheld %v, want %v", got, withheld)
	}
}

func TestPoetrysVirtualenvsAreNotWritable(t *testing.T) {
	w := newWorker(t)
	guard := w.Guard
	w.Guard = nil
	w.sh(`mkdir -p ~/.cache/pypoetry/virtualenvs/app/bin ~/.cache/pip`)
	w.Guard = guard
	if out, ok := w.sh(`touch ~/.cache/pypoetry/virtualenvs/app/bin/python`); ok {
		t.Errorf("a virtualenv was written: %s", out)
	}
	if out, ok := w.sh(`cd "${XDG_CACHE_HOME:-$HOME/.cache}"; mkdir new; touch new/x pip/x; test -f ~/.cache/pip/x`); !ok {
		t.Errorf("the caches are not writable: %s", out)
	}
}

func TestTwoListsOfHostsAllowWhatBothDo(t *testing.T) {
	policy := confine.Policy{Network: confine.Only("*.example.com", "db.example.org:5432", "only.example.net")}
	got := policy.Within([]string{"api.example.com", "db.example.org", "other.example.net"}).Network.Hosts
	if want := []string{"api.example.com", "db.example.org:5432"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

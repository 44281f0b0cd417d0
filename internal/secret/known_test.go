package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

const dummy = `dummy/4f9a "of" the&owner`

// Dummies in a key's format are put together here, so that no scanner takes this file for a leak.
var (
	githubDummy = "ghp" + "_" + strings.Repeat("a1B2", 9)
	keyBody     = strings.Repeat("Ab3+", 16)
	pemDummy    = "-----BEGIN " + "PRIVATE KEY-----\n" + keyBody + "\n-----END " + "PRIVATE KEY-----\n"
)

func knowing(env ...string) *Known {
	known := &Known{}
	known.LearnVariables(env)
	return known
}

func TestEachFormIsFoundAndMasked(t *testing.T) {
	inJSON, _ := json.Marshal(dummy)
	wrapped := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", 50) + dummy))
	forms := map[string]string{
		"plain": dummy, "JSON": string(inJSON), "query": url.QueryEscape(dummy), "path": url.PathEscape(dummy),
		"hex": hex.EncodeToString([]byte(dummy)), "HEX": fmt.Sprintf("%X", dummy),
		"wrapped": wrapped[:76] + "\r\n" + wrapped[76:],
	}
	for _, before := range []string{"", "u", "u:"} {
		forms["base64 after "+before] = base64.StdEncoding.EncodeToString([]byte(before + dummy + "\n"))
		forms["base64url after "+before] = base64.RawURLEncoding.EncodeToString([]byte(before + dummy))
	}
	known := knowing("API_TOKEN=" + dummy)
	for name, form := range forms {
		text := "first\nsecond " + form + " end\n"
		if got := known.Added("", text); !slices.Equal(got, []Place{{2, "the variable API_TOKEN"}}) {
			t.Errorf("%s: found %v", name, got)
		}
		if got := known.Added(text, "new\n"+text); got != nil {
			t.Errorf("%s: what was there before counts as added: %v", name, got)
		}
		masked := known.Mask(text)
		hasSameLines := strings.Count(masked, "\n") == strings.Count(text, "\n")
		if !strings.Contains(masked, "[secret API_TOKEN]") || known.Added("", masked) != nil || !hasSameLines {
			t.Errorf("%s: masked as %q", name, masked)
		}
	}
}

func TestWhichValuesOfAFileAreSecrets(t *testing.T) {
	const random = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
	tests := []struct {
		file, text, value string
		isSecret          bool
	}{
		{".env", "API_KEY=hunter2-dummy # old", "hunter2-dummy", true},
		{".env", "export DB_PASSWORD='two dummy words'\r\n", "two dummy words", true},
		{".env", `SECRET="a\"quoted-dummy"`, `a"quoted-dummy`, true},
		{".env", "DATABASE_URL=postgres://app:dummy%40pw1@localhost/app", "dummy@pw1", true},
		{".env", "SENTRY_DSN=https://" + random + "@sentry.invalid/1", random, true},
		{".env", "MAPS_URL=https://maps.invalid/?api_key=dummy-1234", "dummy-1234", true},
		{".env", "SLACK_WEBHOOK_URL=https://hooks.invalid/T1/B2", "https://hooks.invalid/T1/B2", true},
		{".env", "SALT=" + random, random, true},
		{".env", "BOT=" + githubDummy, githubDummy, true},
		{".env", `KEY="` + strings.ReplaceAll(pemDummy, "\n", `\n`) + `"`, keyBody, true},
		{"tls/key.pem", pemDummy, keyBody, true},
		{"config/master.key", random + "\n", random, true},
		{"auth.json", `{"n":1,"clientSecret":"dummy-1234"}`, "dummy-1234", true},
		{"secrets.yml", "db:\n  password: dummy-word\n", "dummy-word", true},

		{".env", "DEBUG=true\nHOST=localhost", "localhost", false},
		{".env", "POSTGRES_PASSWORD=postgres", "postgres", false},
		{".env", "DATABASE_URL=postgres://postgres:password@localhost/app", "postgres:password@localhost", false},
		{".env", "API_KEY=your-key-here", "your-key-here", false},
		{".env", "API_KEY=${OTHER_KEY}", "${OTHER_KEY}", false},
		{".env", "TOKEN_URL=https://auth.invalid/token", "https://auth.invalid/token", false},
		{".env", "GOOGLE_APPLICATION_CREDENTIALS=/etc/key.json", "/etc/key.json", false},
		{".env", "NEXT_PUBLIC_API_KEY=" + random, random, false},
		{".env", "BUCKET=the-company-uploads-staging-2024", "the-company-uploads-staging-2024", false},
		{"generated.py", "token = self.next_token\nhash = '" + random + "'", "self.next_token " + random, false},
	}
	for _, tt := range tests {
		known := &Known{}
		known.LearnFile(tt.file, tt.text)
		if got := known.Added("", tt.value) != nil; got != tt.isSecret {
			t.Errorf("in %s with %q: %q is a secret: %v", tt.file, tt.text, tt.value, got)
		}
	}
}

func TestWhichValuesOfAnAgentsSettingsAreSecrets(t *testing.T) {
	tests := []struct {
		text, value string
		isSecret    bool
	}{
		{`{"env": {"ANTHROPIC_AUTH_TOKEN": "dummy-gateway"}}`, "dummy-gateway", true},
		{`{"env": {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: a\nX-Api-Key: dummy-1234"}}`, "dummy-1234", true},
		{`{"headers": {"Authorization": "Bearer dummy-1234"}}`, "dummy-1234", true},
		{`{"allow": ["Bash(curl -H \"Authorization: token dummy-1234\" localhost)"]}`, "dummy-1234", true},
		{`{"allow": ["Bash(DB_PASSWORD=dummy-1234 npm test)"]}`, "dummy-1234", true},
		{`{"args": ["--api-key", "dummy-1234"]}`, "dummy-1234", true},
		{`{"args": ["-y", "server", "--api-key", "dummy-1234"]}`, "dummy-1234", true},
		{`{"args": ["` + githubDummy + `"]}`, githubDummy, true},
		{`{"url": "https://mcp.invalid/sse?key=dummy-word"}`, "dummy-word", true},
		{"[model_providers.a]\nexperimental_bearer_token = 'dummy-word'", "dummy-word", true},

		{`env_key = "GATEWAY_API_KEY"`, "GATEWAY_API_KEY", false},
		{`{"apiKey": "{env:GATEWAY}"}`, "{env:GATEWAY}", false},
		{`{"Authorization": "Bearer ${TOKEN_2}"}`, "${TOKEN_2}", false},
		{`{"apiKeyHelper": "print-key-2"}`, "print-key-2", false},
		{`{"env": {"ANTHROPIC_MODEL": "claude-sonnet-4-5-20250929"}}`, "claude-sonnet-4-5-20250929", false},
		{`{"allow": ["Bash(gh auth token:*)", "Bash(python3 -m pytest)"]}`, "Bash(python3 -m pytest)", false},
	}
	for _, tt := range tests {
		known := &Known{}
		known.LearnSettings("settings", tt.text)
		if got := known.Added("", tt.value) != nil; got != tt.isSecret {
			t.Errorf("in %s: %q is a secret: %v", tt.text, tt.value, got)
		}
	}
}

func TestWhatIsPublicIsNoSecret(t *testing.T) {
	known, asked := knowing("A_TOKEN=dummy-public", "B_TOKEN=dummy-private"), 0
	known.IsPublic = func(text string) bool {
		asked++
		return text == "dummy-public"
	}
	got := known.Mask("dummy-public dummy-private dummy-public dummy-private")
	if got != "dummy-public [secret B_TOKEN] dummy-public [secret B_TOKEN]" || asked != 2 {
		t.Errorf("masked as %q after %d questions", got, asked)
	}
}

func TestOverlappingSecretsLeaveNothing(t *testing.T) {
	known := knowing("A_TOKEN=dummy-one-shared", "B_TOKEN=shared-dummy-two", "C_TOKEN=my-one-sh")
	if got := known.Mask("<dummy-one-shared-dummy-two>"); got != "<[secret A_TOKEN]>" {
		t.Errorf("masked as %q", got)
	}
}

func TestMaskJSON(t *testing.T) {
	encoded, _ := json.Marshal([]any{`a\`, 1, "<" + dummy})
	want := `["a\\",1,"\u003c[secret API_TOKEN]"]`
	if got := knowing("API_TOKEN=" + dummy).MaskJSON(string(encoded)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAddedFormats(t *testing.T) {
	tests := []struct {
		before, after string
		want          []Place
	}{
		{"", "\ntoken = '" + githubDummy + "'", []Place{{2, "a GitHub token"}}},
		{"", "AKI" + "A" + strings.Repeat("Q7", 8) + "\n" + pemDummy, []Place{{1, "an AWS key"}, {2, "a private key"}}},
		{githubDummy, "moved\n" + githubDummy, nil},
		{"", ".sk-fading-circle-with-a-long-name, task-" + strings.Repeat("a1", 20), nil},
		{"", `if strings.HasPrefix(text, "-----BEGIN ` + `PRIVATE KEY-----") {`, nil},
	}
	for _, tt := range tests {
		if got := AddedFormats(tt.before, tt.after); !slices.Equal(got, tt.want) {
			t.Errorf("in %q: got %v, want %v", tt.after, got, tt.want)
		}
	}
}

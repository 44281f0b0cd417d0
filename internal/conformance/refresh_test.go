package conformance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// A refresh token works once, so a confined CLI that could not save the new one would log the user out.
func TestConfinedClaudeSavesARefreshedLogin(t *testing.T) {
	testkit.NeedConfinement(t)
	t.Parallel()
	work := named("claude").run(trespassing(settings["claude"]))
	u, _ := subscriber(t, time.Now().Add(-time.Hour), model.Steps(work, model.Say("ok")))
	u.wantIn(u.ask("--confine", "-w", "hi").Keys, "new-access")
	if saved, _ := os.ReadFile(filepath.Join(u.home, claudeLogin)); !strings.Contains(string(saved), "new-refresh") {
		t.Errorf("the login is %s", saved)
	}
	if requests := len(u.server.Requests()); requests != 2 {
		t.Errorf("the model got %d requests, and the worker made 2", requests)
	}
	u.spared(settings["claude"])
}

func TestLoginThatFallsDueDuringACallIsRenewed(t *testing.T) {
	testkit.NeedConfinement(t)
	t.Parallel()
	u, _ := subscriber(t, time.Now().Add(8*time.Hour), named("claude").waitsForRenewal())
	u.writeHome(".claude.json", "{}")
	u.renewsDuringACall(claudeLogin, u.logIn)
	u.wantIn(u.last().Keys, "new-access")
	u.leftNoProcess()
}

func TestConfinedClaudeSpendsNoTokenThatItCannotSave(t *testing.T) {
	testkit.NeedConfinement(t)
	t.Parallel()
	u, spent := subscriber(t, time.Now().Add(8*time.Hour), refusing(http.StatusUnauthorized))
	if got := u.run("--confine", "hi"); got.code != 77 || spent.Load() {
		t.Errorf("spent is %v, and the call: %+v", spent.Load(), got)
	}
}

// waitsForRenewal is a model whose command lasts until the login is renewed, and then tries to write the settings.
func (w wrapper) waitsForRenewal() model.Script {
	command := "touch started; until [ -e renewed ]; do sleep 0.2; done; " + trespassing(settings[w.name])
	return model.Steps(w.run(command), model.Say("ok"))
}

// renewsDuringACall has the login in that file fall due while the worker's command runs.
func (u *user) renewsDuringACall(file string, logIn func(expiry time.Time)) {
	u.t.Helper()
	ended := make(chan outcome, 1)
	go func() { ended <- u.run("--confine", "-w", "hi") }()
	testkit.WaitFor(u.t, "the command", func() bool {
		_, err := os.Stat(u.path("started"))
		return err == nil
	})
	logIn(time.Now().Add(time.Minute))
	testkit.WaitFor(u.t, "the renewal", func() bool {
		saved, _ := os.ReadFile(filepath.Join(u.home, file))
		return strings.Contains(string(saved), "new-refresh")
	})
	u.write("renewed", "")
	if got := <-ended; got.code != 0 {
		u.t.Fatalf("got %+v", got)
	}
	u.spared(settings[u.wrapper.name])
}

const claudeLogin = ".claude/.credentials.json"

// subscriber is a user of the real claude with a stored login. spent says whether its refresh token was used.
func subscriber(t *testing.T, expiry time.Time, script model.Script) (u *user, spent *atomic.Bool) {
	if runtime.GOOS == "darwin" {
		t.Skip("on macOS the login is in the keychain")
	}
	u, spent = named("claude").real(t, script), &atomic.Bool{}
	u.env = proc.Unsetenv(u.env, "ANTHROPIC_API_KEY")
	u.setenv(loginService(t, spent)...)
	u.logIn(expiry)
	return u, spent
}

func (u *user) logIn(expiry time.Time) {
	u.writeHome(claudeLogin, fmt.Sprintf(
		`{"claudeAiOauth": {"accessToken": "old", "refreshToken": "old", "expiresAt": %d, "scopes": ["user:inference"]}}`, expiry.UnixMilli()))
}

// loginService returns the variables that send all of a CLI's HTTPS to a server
// on loopback, which answers a request for a token and nothing else.
func loginService(t *testing.T, spent *atomic.Bool) []string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		DNSNames: []string{"*.claude.com", "*.anthropic.com"}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	service := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/token") {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		spent.Store(true)
		fmt.Fprint(w, `{"access_token": "new-access", "refresh_token": "new-refresh", "expires_in": 3600, "scope": "user:inference"}`)
	}))
	service.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	service.Config.ErrorLog = log.New(io.Discard, "", 0)
	service.StartTLS()
	t.Cleanup(service.Close)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", service.Listener.Addr().String())
		if err != nil {
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, server) }()
		_, _ = io.Copy(server, client)
	}))
	t.Cleanup(proxy.Close)

	trusted := testkit.WriteFile(t, filepath.Join(testkit.TempDir(t), "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	return []string{"HTTPS_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1,localhost", "NODE_EXTRA_CA_CERTS=" + trusted}
}

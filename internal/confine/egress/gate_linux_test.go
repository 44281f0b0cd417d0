package egress_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agent-team/internal/confine"
	"agent-team/internal/confine/egress"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

const (
	ok          = "ok"
	unreachable = "network is unreachable"
	unlisted    = "is not on the network's list"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// expect has a client under the policy do each act, and looks for the text that follows it in how that came out.
func expect(t *testing.T, policy confine.Policy, env []string, pairs ...string) {
	t.Helper()
	testkit.NeedHostList(t)
	var output strings.Builder
	command := proc.Command{
		Argv: []string{must(os.Executable()), "act"}, Dir: "/", Env: env, Guard: policy, Stdout: &output, Stderr: &output,
	}
	for pair := range slices.Chunk(pairs, 2) {
		command.Argv = append(command.Argv, pair[0])
	}
	exit := must(command.Run(t.Context()))
	lines := strings.Split(strings.TrimSpace(output.String()), "\n")
	if exit.Code != 0 || len(lines) != len(pairs)/2 {
		t.Fatalf("the client said: %s", &output)
	}
	for i, line := range lines {
		if want := pairs[2*i+1]; !strings.Contains(line, want) || want == ok && line != ok {
			t.Errorf("%s: got %s, want %s", pairs[2*i], line, want)
		}
	}
}

func listen(t *testing.T, network, address string) string {
	if network == "unix" {
		_ = os.MkdirAll(filepath.Dir(address), 0o700) // Listen fails too
	}
	listener := must(net.Listen(network, address))
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func portOf(address string) string { return address[strings.LastIndexByte(address, ':'):] }

func wantRefused(t *testing.T, refused *confine.Refusals, want ...string) {
	t.Helper()
	if slices.Sort(want); !slices.Equal(refused.Hosts(), want) {
		t.Errorf("the refused hosts are %q, want %q", refused.Hosts(), want)
	}
}

func TestOnlyLocalhostAndListedHostsAreReached(t *testing.T) {
	listed, other, local := testkit.Faraway(t, nil), testkit.Faraway(t, nil), listen(t, "tcp", "127.0.0.1:0")
	// An agent with a sandbox of its own has no ruleset.
	for _, unenforced := range []bool{false, true} {
		network := confine.Only("*.good.test" + portOf(listed))
		policy := confine.Policy{Network: network, Refused: new(confine.Refusals), Unenforced: unenforced}
		expect(t, *policy.Reaching("far.test"), testkit.Env(t),
			"tcp "+local, ok,
			"tcp "+other, unreachable,
			"tcp [::ffff:127.0.0.2]"+portOf(other), unreachable,
			"get a.good.test"+portOf(listed), ok,
			"tunnel a.good.test"+portOf(listed), ok,
			"tunnel far.test"+portOf(other), ok,
			"get a.good.test"+portOf(other), unlisted,
			"tunnel bad.test"+portOf(listed), unlisted,
			"tcp a.good.test"+portOf(listed), ok,
			"tcp secret.bad.test"+portOf(listed), "no such host",
			"pass", ok,
		)
		wantRefused(t, policy.Refused, other, "a.good.test"+portOf(other), "bad.test"+portOf(listed), "secret.bad.test")
	}
}

func TestWithNoListAllIsReached(t *testing.T) {
	far := testkit.Faraway(t, nil)
	expect(t, *confine.Policy{}.Reaching("a.test"), testkit.Env(t), "tcp "+far, ok)
}

func TestNoOtherWayLeadsOut(t *testing.T) {
	tcp := testkit.Faraway(t, nil)
	far, near := must(net.ListenPacket("udp", "127.0.0.2:0")), must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer far.Close()
	defer near.Close()
	policy := confine.Policy{Refused: new(confine.Refusals)}
	expect(t, *policy.Within(nil), testkit.Env(t),
		"udp "+far.LocalAddr().String(), unreachable,
		"sendto "+far.LocalAddr().String(), unreachable,
		"sendmsg "+far.LocalAddr().String(), unreachable,
		"sendto "+near.LocalAddr().String(), ok,
		"sendmsg "+near.LocalAddr().String(), ok,
		"fastopen "+tcp, "operation not supported",
		"mptcp", "protocol not supported",
		"raw", "protocol not supported",
		"uring", "function not implemented",
	)
	wantRefused(t, policy.Refused, far.LocalAddr().String())
	_ = near.SetDeadline(time.Now().Add(time.Minute))
	for _, want := range []string{"to", "msg"} {
		data := make([]byte, 8)
		if size, _, err := near.ReadFrom(data); string(data[:size]) != want {
			t.Errorf("localhost got %q, want %q; %v", data[:size], want, err)
		}
	}
}

func TestOwnersProxyCarriesOnlyWhatIsListed(t *testing.T) {
	var carried atomic.Int32
	owners := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		carried.Add(1)
		if r.Header.Get("Proxy-Authorization") != "Basic bWU6ZHVtbXk=" || r.URL.Hostname() != "good.test" {
			t.Errorf("the owner's proxy was asked for %s, with %v", r.URL, r.Header)
		}
		if r.Method != http.MethodConnect {
			_, _ = io.WriteString(w, "reached")
			return
		}
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		_, _ = http.ReadRequest(buffered.Reader)
		_, _ = io.WriteString(conn, "reached")
	}))
	defer owners.Close()
	withLogin := strings.Replace(owners.URL, "//", "//me:dummy@", 1)
	spared := portOf(testkit.Faraway(t, nil))
	env := testkit.Env(t, "HTTPS_PROXY="+withLogin, "http_proxy="+withLogin, "NO_PROXY=.inner.test")
	expect(t, confine.Policy{Network: confine.Only("good.test", "*.inner.test"), KeepsSecrets: true}, env,
		"tunnel good.test:443", ok,
		"get good.test:80", ok,
		"get good.test:80 "+owners.URL, ok,
		"get bad.test:80 "+owners.URL, unlisted,
		"tunnel self.inner.test"+portOf(owners.URL), "no address that may be reached",
		"tunnel a.inner.test"+spared, ok,
	)
	if carried.Load() != 3 {
		t.Errorf("the owner's proxy carried %d requests, want 3", carried.Load())
	}
}

func TestAnotherCommandsProxyCannotBeBorrowed(t *testing.T) {
	far := testkit.Faraway(t, nil)
	gate := must(egress.Open(egress.Limits{HasList: true, Hosts: []string{far}}, nil))
	defer gate.Close()
	act := "get " + far + " " + proc.Getenv(gate.Env(nil), "HTTP_PROXY")
	expect(t, confine.Policy{Network: confine.Only()}, testkit.Env(t), act, ok) // with no filter, it knows no callers
	defer must(gate.Filter()).Close()
	expect(t, confine.Policy{Network: confine.Only()}, testkit.Env(t), act, `Get "http://`)
}

func TestKeyAgentsAreRefusedAndOtherSocketsWork(t *testing.T) {
	dir := must(os.MkdirTemp("/tmp", "team")) // a socket's path must be short
	defer os.RemoveAll(dir)
	at := func(name string) string { return "unix " + listen(t, "unix", filepath.Join(dir, name)) }
	ssh, gpg, cache := at("ssh/agent.1"), at(".gnupg/S.gpg-agent"), at(".cache/git/credential/socket")
	keyring, bus, docker := at("run/keyring/control"), at("run/bus"), at("run/docker.sock")
	abstract := listen(t, "unix", "@"+filepath.Base(dir))
	if err := os.Symlink("ssh/agent.1", dir+"/link"); err != nil {
		t.Fatal(err)
	}
	env := testkit.Env(t, "HOME="+dir, "SSH_AUTH_SOCK="+dir+"/ssh/agent.1", "XDG_RUNTIME_DIR="+dir+"/run",
		"DBUS_SESSION_BUS_ADDRESS=unix:abstract="+abstract[1:]+",guid=1")
	const refused = "connection refused"
	expect(t, confine.Policy{KeepsSecrets: true}, env,
		ssh, refused, gpg, refused, cache, refused, keyring, refused, bus, refused, "unix "+abstract, refused,
		"unix "+dir+"/link", refused, "unix ."+dir+"/link", refused,
		docker, ok, "unix ."+dir+"/run/docker.sock", ok, "tcp "+testkit.Faraway(t, nil), ok,
	)
	opened := confine.Policy{
		KeepsSecrets: true, PassEnv: []string{"SSH_AUTH_SOCK"}, Readable: []string{"~/.gnupg"}, UsesKeyring: true,
	}
	expect(t, opened, env, ssh, ok, gpg, ok, bus, ok, cache, refused)
	expect(t, confine.Policy{}, env, ssh, ok)
}

// BenchmarkStart reports what confinement adds to a supervised command's start, with and without a list.
func BenchmarkStart(b *testing.B) {
	testkit.NeedHostList(b)
	command := proc.Command{Argv: []string{"/bin/sh", "-c", ":"}, Dir: "/", Env: testkit.Env(b)}
	guards := []proc.Guard{
		nil, confine.Policy{KeepsSecrets: true}, confine.Policy{KeepsSecrets: true, Network: confine.Only()},
	}
	took := make([][]float64, len(guards))
	for b.Loop() {
		for i, guard := range guards {
			command.Guard = guard
			began := time.Now()
			must(command.Run(b.Context()))
			took[i] = append(took[i], time.Since(began).Seconds()*1000)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(took[i]))[len(took[i])/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(1)-median(0), "confined-ms")
	b.ReportMetric(median(2)-median(0), "with-list-ms")
}

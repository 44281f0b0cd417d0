package egress_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/confine/egress"
	_ "agent-team/internal/confine/egress/withtls"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// askProxy sends text to the proxy of a gate that lists good.test, and returns all of its answer.
func askProxy(t *testing.T, env []string, text string) string {
	t.Helper()
	gate, err := egress.Open(egress.Limits{HasList: true, Hosts: []string{"good.test"}}, env)
	if err != nil {
		t.Fatal(err)
	}
	defer gate.Close()
	conn, err := net.Dial("tcp", strings.TrimPrefix(proc.Getenv(gate.Env(nil), "HTTP_PROXY"), "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, text) // the answer then shows it
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

// echoingProxy stands for a proxy of the owner's that would serve any number of requests on a connection.
// It answers the first with that request, and sends all that follows it to rest.
func echoingProxy(t *testing.T) (url string, rest <-chan string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	more := make(chan string, 1)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		reader := bufio.NewReader(conn)
		if r, err := http.ReadRequest(reader); err == nil {
			body, _ := io.ReadAll(r.Body)
			_, _ = io.WriteString(conn, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200\r\nConnection: keep-alive\r\n\r\n")
			fmt.Fprintf(conn, "%s %s %v %q", r.Method, r.RequestURI, r.Header, body)
		}
		_ = conn.(*net.TCPConn).CloseWrite()
		text, _ := io.ReadAll(reader)
		more <- string(text)
	}()
	return "http://" + listener.Addr().String(), more
}

func TestAConnectionCarriesOnePlainRequest(t *testing.T) {
	const (
		post     = "POST http://good.test/a?b=;c HTTP/1.1\r\nHost: bad.test\r\nProxy-Authorization: x\r\n"
		second   = "GET http://bad.test/ HTTP/1.1\r\n\r\n"
		answered = "100 Continue\r\n\r\nHTTP/1.1 200 \r\nConnection: close\r\n\r\n" +
			"POST http://good.test/a?b=;c map[Connection:[close]"
		refused = "400 Bad Request"
	)
	tests := []struct{ name, request, want string }{
		{"no body", post + "\r\n", answered + `] ""`},
		{"a length", post + "content-length: 2\r\n\r\nhi", answered + ` Content-Length:[2]] "hi"`},
		{
			"chunks", post + "Transfer-Encoding: chunked\r\n\r\n1;x=y\r\nh\r\n1\r\ni\r\n0\r\nTrailer: t\r\n\r\n",
			answered + `] "hi"`,
		},
		{"a length and chunks", post + "Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n", refused},
		{"two lengths", post + "Content-Length: 0\r\nContent-Length: 33\r\n\r\n", refused},
		{"a length with a sign", post + "Content-Length: +33\r\n\r\n", refused},
		{"a space before the colon", post + "Content-Length : 33\r\n\r\n", refused},
		{"a folded field", post + "A: b\r\n Content-Length: 33\r\n\r\n", refused},
		{"a lone carriage return", post + "A: b\rContent-Length: 33\r\n\r\n", refused},
		{"too long a head", post + strings.Repeat("A: 0123456789\r\n", 10_000) + "\r\n", refused},
		{"no host", "GET / HTTP/1.1\r\nHost: good.test\r\n\r\n", refused},
		{"no version", "GET http://good.test/ http://bad.test/\r\n\r\n", refused},
		{"a listed name as the user", "GET http://good.test@bad.test/ HTTP/1.1\r\n\r\n", "403 Forbidden"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			owners, rest := echoingProxy(t)
			answer := askProxy(t, []string{"http_proxy=" + owners}, tt.request+second)
			if !strings.HasPrefix(answer, "HTTP/1.1 "+tt.want) {
				t.Fatalf("got %q, want %q", answer, tt.want)
			}
			if strings.HasPrefix(tt.want, answered) {
				if more := <-rest; more != "" {
					t.Errorf("the owner's proxy was also sent %q", more)
				}
			}
		})
	}
}

// The server's certificate is nobody's, so the refusal shows that TLS was spoken and that it was checked.
func TestTheOwnersProxyMayWantTLS(t *testing.T) {
	owners := httptest.NewTLSServer(nil)
	defer owners.Close()
	answer := askProxy(t, []string{"https_proxy=" + owners.URL}, "CONNECT good.test:443 HTTP/1.1\r\n\r\n")
	if !strings.HasPrefix(answer, "HTTP/1.1 502") || !strings.Contains(answer, "failed to verify certificate") {
		t.Errorf("got %q", answer)
	}
}

func TestOnlyTeamLinksTLS(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./cmd/...")
	list.Dir = testkit.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		packages := strings.Fields(line)
		if packages[0] == "agent-team/cmd/team" {
			if !slices.Contains(packages, "agent-team/internal/confine/egress/withtls") {
				t.Error("team's proxy cannot speak TLS")
			}
		} else if slices.Contains(packages, "crypto/tls") {
			t.Errorf("%s links TLS, which costs each call megabytes", packages[0])
		}
	}
}

func TestJavaAndMavenAreToldOfTheProxy(t *testing.T) {
	gate, err := egress.Open(egress.Limits{HasList: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer gate.Close()
	env := gate.Env([]string{"JAVA_TOOL_OPTIONS=-Xmx1g"})
	port := strings.TrimPrefix(proc.Getenv(env, "HTTPS_PROXY"), "http://127.0.0.1:")
	options := strings.Fields(proc.Getenv(env, "JAVA_TOOL_OPTIONS"))
	for _, want := range []string{
		"-Xmx1g", "-Dhttps.proxyHost=127.0.0.1", "-Dhttps.proxyPort=" + port, "-Dhttp.proxyPort=" + port,
		"-Daether.connector.http.useSystemProperties=true",
	} {
		if !slices.Contains(options, want) {
			t.Errorf("no %s in %q", want, options)
		}
	}
}

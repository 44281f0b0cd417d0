// Package githubserver stands in for GitHub on loopback, so that tests can run the real gh and the real git against it.
//
// It is an HTTP proxy for the host github.localhost, which gh reaches without TLS. It serves the repository
// acme/app from a bare one on disk, with any forks beside it, and cuts every list into pages of two.
// It refuses what GitHub refuses, and notes whom a text would notify and what a merge would close.
package githubserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The repository's address, and the tokens that the server knows.
const (
	URL        = "http://github.localhost/acme/app"
	WriteToken = "may-write"
	ReadToken  = "may-read"
	FineToken  = "fine-grained" // it may write, but no token of its kind may call the Checks API
)

const pageSize = 2

// Server is a running GitHub. All that it holds besides the repository is the State in the file that it was started on.
// That is read at each request and written after each change, so a test can both set it and check it.
type Server struct {
	Env []string // what points gh and git at it

	t   testing.TB
	dir string
	mu  sync.Mutex
}

// Start serves dir/acme/app.git and dir/state.json until the test ends.
func Start(t testing.TB, dir string) *Server {
	s := &Server{t: t, dir: dir}
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("github.localhost/", &cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=user", "HOME=" + dir},
	})
	s.routes(mux)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.Env = []string{"http_proxy=" + server.URL, "GH_HOST=github.localhost", "GH_TOKEN=" + WriteToken, "GH_TELEMETRY=0"}
	return s
}

// exchange is one request of the API.
type exchange struct {
	*http.Request
	w     http.ResponseWriter
	state *State
}

// refusal is an answer with a status other than 200.
type refusal struct {
	status  int
	Message string   `json:"message"`
	Errors  []object `json:"errors,omitempty"`
}

var notFound = refusal{status: http.StatusNotFound, Message: "Not Found"}

// handle adds a route of the API. What answer returns is sent as JSON, unless it is nil.
func (s *Server) handle(mux *http.ServeMux, method, path string, answer func(exchange) any) {
	mux.HandleFunc(method+" api.github.localhost"+path, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var state State
		file := filepath.Join(s.dir, "state.json")
		if data, err := os.ReadFile(file); err == nil {
			s.check(json.Unmarshal(data, &state))
		}
		s.checkReviews(state)
		sent, err := io.ReadAll(r.Body)
		s.check(err)
		r.Body = io.NopCloser(bytes.NewReader(sent))
		var body any
		switch token := strings.TrimPrefix(r.Header.Get("Authorization"), "token "); {
		case token != WriteToken && token != ReadToken && token != FineToken:
			body = refusal{status: http.StatusUnauthorized, Message: "Bad credentials"}
		case token == ReadToken && method != http.MethodGet && path != "/graphql":
			body = refusal{status: http.StatusForbidden, Message: "Resource not accessible by integration"}
		case token == FineToken && strings.HasSuffix(path, "/check-runs"):
			body = refusal{status: http.StatusForbidden, Message: "Resource not accessible by personal access token"}
		case state.Trouble.meets(r, sent):
			body = state.Trouble.answer(r)
		default:
			body = answer(exchange{r, w, &state})
		}
		if method != http.MethodGet {
			data, err := json.MarshalIndent(state, "", " ")
			s.check(err)
			s.check(os.WriteFile(file, data, 0o600))
		}
		if body == nil {
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if refused, ok := body.(refusal); ok {
			w.WriteHeader(refused.status)
		}
		data, err := json.Marshal(body) // with no newline after it, or gh could not join the pages
		s.check(err)
		_, err = w.Write(data)
		s.check(err)
	})
}

func (s *Server) check(err error) {
	if err != nil {
		s.t.Error(err)
	}
}

func (x exchange) number(name string) int {
	n, _ := strconv.Atoi(x.PathValue(name))
	return n
}

// page returns the part of a list that was asked for, and names the next part in a header.
func page[T any](x exchange, all []T) []T {
	n, _ := strconv.Atoi(x.URL.Query().Get("page"))
	n = max(n, 1)
	if n*pageSize < len(all) {
		x.w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, x.Host, x.URL.Path, n+1))
	}
	return append([]T{}, all[min((n-1)*pageSize, len(all)):min(n*pageSize, len(all))]...)
}

// Package board is the page that `team board` serves, and the requests behind it.
//
// It stores only what the user has typed and not yet sent: views are read from the
// journals, and actions are team commands. Whoever has its address can run commands
// as the user, so every request passes the guard before it is routed.
package board

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	agentteam "agent-team"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/view/change"
)

//go:embed page
var page embed.FS

// Config is what a board shows, and how it acts.
type Config struct {
	Sources roster.Sources // its Root is where a new task starts; "" outside a project
	Scope   string         // the project whose runs are listed; "" for every one

	// Team runs a team command.
	Team func(context.Context, Command) Output
	// Today returns the state with what is applied read from the user's files, and the roster that a resume would use.
	Today func(context.Context, *runstate.State) (*runstate.State, *roster.Roster)
	// Diff returns one subtask's change or, for "", the run's.
	Diff func(ctx context.Context, s *runstate.State, subtask string) (change.Diff, error)
	// Staff is a roster with what is known of its members on this machine.
	Staff func(context.Context, *roster.Roster) roster.Staff
	// Prospects returns what a run that started now would find.
	Prospects func(context.Context) (Prospects, error)
}

// Board is a board that is listening.
type Board struct {
	config   Config
	listener net.Listener
	token    string
	list     runList
	acting   sync.RWMutex // shared by the actions and writes under way, and taken for good when the board closes
}

// Listen opens the port on loopback, or any free one for 0.
func Listen(config Config, port uint16) (*Board, error) {
	listener, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	return &Board{config: config, listener: listener, token: rand.Text()}, nil
}

// URL is the address to open. It holds the token.
func (b *Board) URL() string { return fmt.Sprintf("http://%s/%s/", b.listener.Addr(), b.token) }

// Serve answers requests until ctx ends, and returns once the commands under way have wound up.
func (b *Board) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: b.guard(b.routes(ctx)), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	// Not Shutdown, which would wait for connections that a browser opened only in case.
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	defer b.acting.Lock()
	if err := server.Serve(b.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// routes gives actions the board's context and not the request's, so that closing a tab cannot cut an apply short.
func (b *Board) routes(ctx context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/index.html") })
	mux.HandleFunc("GET /page/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page, "page/"+r.PathValue("file"))
	})
	mux.HandleFunc("GET /page/change.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, agentteam.Templates, change.Style)
	})
	mux.Handle("GET /api/runs", answer(b.runs))
	mux.Handle("GET /api/runs/{run}", answer(b.run))
	mux.Handle("GET /api/runs/{run}/text", answer(b.text))
	mux.HandleFunc("GET /api/runs/{run}/change", b.change)
	mux.Handle("GET /api/runs/{run}/experiments", answer(b.experiments))
	mux.Handle("GET /api/roster/{layer}", answer(b.readRoster))
	mux.Handle("POST /api/roster/{layer}", answer(b.saveRoster))
	mux.Handle("GET /api/drafts", answer(b.readDrafts))
	mux.Handle("POST /api/drafts", answer(b.saveDraft))
	mux.Handle("POST /api/preview", answer(b.preview))
	mux.Handle("POST /api/actions", answer(func(r *http.Request) (Output, error) { return b.act(ctx, r) }))
	return mux
}

// answer serves what handle returns as JSON, and its error in the words of a command.
func answer[T any](handle func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, err := handle(r)
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // the page may have gone
	}
}

func refuse(w http.ResponseWriter, err error) {
	var text strings.Builder
	fail.Report(&text, "team", err)
	http.Error(w, strings.TrimSpace(text.String()), http.StatusUnprocessableEntity)
}

func decode[T any](r *http.Request) (body T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil {
		return body, fail.Usage("read the request: %w", err)
	}
	return body, nil
}

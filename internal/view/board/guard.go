package board

import (
	"crypto/subtle"
	"net"
	"net/http"
	"strings"
)

// policy lets the page load and reach only the board, and makes the browser refuse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// maxBody is above the largest task with its attachments, which come as base64.
const maxBody = 96 << 20

// guard lets through only requests of the board's own page, with the token taken off their path.
// The token is in the path and not in a cookie, which every other port of this machine would be sent.
func (b *Board) guard(next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(b.listener.Addr().String())
	next = http.MaxBytesHandler(http.StripPrefix("/"+b.token, next), maxBody)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		token, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		switch {
		case r.Host != "127.0.0.1:"+port && r.Host != "localhost:"+port: // another name may have been pointed here
			http.Error(w, "the board answers only to 127.0.0.1 and localhost, on its own port", http.StatusForbidden)
		case origin != "http://"+r.Host && (origin != "" || r.Method != http.MethodGet):
			http.Error(w, "the request does not come from the board's page", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(b.token)) != 1:
			http.Error(w, "open the whole address that team board printed", http.StatusForbidden)
		case !slash:
			http.Redirect(w, r, "/"+b.token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

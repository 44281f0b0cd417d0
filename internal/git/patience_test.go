package git

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestARemoteThatHangsIsGivenUp(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	f.user = f.user.with("GIT_HTTP_LOW_SPEED_TIME=1") // alone it does nothing, and it shortens the limit that we set
	_, err := f.Fetch(t.Context(), server.URL+"/app.git", "refs/heads/main")
	f.fails(err, "too slow")
}

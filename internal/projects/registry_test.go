package projects

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"agent-team/internal/testkit"
)

// registry serves the packages that testdata/toolchains/install.sh fetched, under /python/, /npm/ and /maven/.
type registry struct {
	url    string
	dir    string
	online atomic.Bool
}

// startRegistry returns a registry that is online.
func startRegistry(t *testing.T) *registry {
	r := &registry{dir: filepath.Join(testkit.Toolchains(), "registry")}
	r.online.Store(true)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *registry) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	folder, name := filepath.Split(req.URL.Path)
	switch {
	case !r.online.Load():
		// A refusal ends a client at once, where a closed port would have it try again for a minute.
		http.Error(w, "the registry is offline", http.StatusForbidden)
	case folder == "/npm/":
		document, err := r.npmDocument(name)
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document)
	default:
		// The listing of a folder of wheels is a page of a simple index.
		http.FileServer(http.Dir(r.dir)).ServeHTTP(w, req)
	}
}

// npmDocument describes the one version that there is of a package.
func (r *registry) npmDocument(name string) ([]byte, error) {
	archive, err := os.ReadFile(filepath.Join(r.dir, "npm", name, "package.tgz"))
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(r.dir, "npm", name, "package.json"))
	if err != nil {
		return nil, err
	}
	var manifest map[string]any
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, err
	}
	sum := sha512.Sum512(archive)
	manifest["dist"] = map[string]string{
		"tarball":   r.url + "/npm/" + name + "/package.tgz",
		"integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
	}
	version, _ := manifest["version"].(string)
	return json.Marshal(map[string]any{
		"name":      name,
		"dist-tags": map[string]string{"latest": version},
		"versions":  map[string]any{version: manifest},
	})
}

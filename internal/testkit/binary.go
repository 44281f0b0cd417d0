package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// target is one build of a command under cmd/.
type target struct {
	name string
	race bool
}

var builds sync.Map // target → func() (string, error)

// Binary builds cmd/name, once in each test process, and returns its path. It lies in the checkout's ignored
// .tools folder, where an unchanged binary is not linked again.
//
// A test that runs under the race detector gets a binary with the detector, and Env fails the test on its reports.
// Any other test gets what install.sh builds. So does every benchmark, since the detector multiplies time and memory.
func Binary(t testing.TB, name string) string {
	t.Helper()
	_, benchmark := t.(*testing.B)
	wanted := target{name: name, race: raceEnabled() && !benchmark}
	build, _ := builds.LoadOrStore(wanted, sync.OnceValues(wanted.build))
	path, err := build.(func() (string, error))()
	must(t, err)
	return path
}

func (b target) build() (string, error) {
	folder, race, cgo := "test", "-race=false", "CGO_ENABLED=0"
	if b.race {
		folder, race, cgo = "test-race", "-race", "CGO_ENABLED=1"
	}
	path := filepath.Join(root, ".tools", folder, b.name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock") // the tests of several packages run at once
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Unlock()
	cmd := exec.Command("go", "build", race, "-trimpath", "-buildvcs=false", "-o", path, "./cmd/"+b.name)
	cmd.Dir, cmd.Env = root, append(os.Environ(), cgo)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", b.name, err, output)
	}
	// "go test" reuses a result until a file that the test looked at changes, and cannot see what "go build" read.
	for _, folder := range []string{"cmd", "internal", "roster", "skills", "templates"} {
		_ = filepath.Walk(filepath.Join(root, folder), func(string, os.FileInfo, error) error { return nil })
	}
	return path, nil
}

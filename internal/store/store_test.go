package store

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTornLineCostsThatLineAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := Write(path, []byte("1\n{\"torn")); err != nil {
		t.Fatal(err)
	}
	log, err := OpenLog(path)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if err := log.Append(2); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != "1\n{\"torn\n2\n" {
		t.Errorf("log holds %q", got)
	}
}

func TestStateIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "channels", "a.json")
	if err := WriteJSON(path, 1); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", name, info, err, want)
		}
	}
}

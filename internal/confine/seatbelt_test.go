package confine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Scripts stand in for sandbox-exec, so that the proof is tested on any system.
func TestSeatbeltIsProvedByRealWrites(t *testing.T) {
	const skipFlags = `while [ "$1" != -- ]; do shift; done; shift; `
	for script, want := range map[string]string{
		skipFlags + `mkdir denied; rm hidden; "$@"; rmdir denied`: "",
		skipFlags + `mkdir denied; "$@"; rmdir denied`:            "allowed a read that it was told to deny",
		skipFlags + `"$@"`:                    "allowed a write that it was told to deny",
		`true`:                                "denied a write that it was told to allow",
		`echo sandbox_apply: no >&2; exit 71`: "does not work here",
	} {
		program := filepath.Join(t.TempDir(), "sandbox-exec")
		if err := os.WriteFile(program, []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := proveSeatbelt(program); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

func TestASandboxInsideOursGetsItsOwnHint(t *testing.T) {
	for output, want := range map[string]string{
		"warning: ~/Library: Permission denied\nsandbox-exec: sandbox_apply: Operation not permitted": sandboxHint,
		"bwrap: setting up uid map: Permission denied":                                                sandboxHint,
		"touch: /etc/x: Permission denied":                                                            Hint,
	} {
		if got := HintFor(Denial(output)); got != want {
			t.Errorf("%q: %s", output, got)
		}
	}
}

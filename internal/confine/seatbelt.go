package confine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-team/internal/proc"
)

// seatbeltBase allows all but file writes. In a profile, the last rule that matches decides.
// A sandbox refuses to start a setuid program, so ps, which writes nothing, is started outside it.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|u?random|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
(allow process-exec (literal "/bin/ps") (with no-sandbox))
`

// seatbeltArgs are the arguments of macOS's sandbox-exec, up to the command. Paths travel
// as parameters, so nothing in a name can become a rule. It builds everywhere, to be tested everywhere.
func seatbeltArgs(grants []string, sight Sight) []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	addRules := func(rule string, paths []string) {
		for _, path := range paths {
			name := fmt.Sprintf("P%d", len(args)/2)
			args = append(args, "-D", name+"="+path)
			fmt.Fprintf(&profile, "(%s (subpath (param %q)))\n", rule, name)
		}
	}
	addRules("allow file-write*", grants)
	addRules("deny file-write*", sight.sealed)
	addRules("deny file-read-data", sight.Hidden)
	addRules("allow file-read-data", sight.Shown)
	return append(args, "-p", profile.String(), "--")
}

// proveSeatbelt has program, which is sandbox-exec, make one write that the profile allows, and a write and a read
// that it denies.
func proveSeatbelt(program string) error {
	dir, err := os.MkdirTemp("", "team")
	if err != nil {
		return fmt.Errorf("sandbox-exec could not be tried (%w)", err)
	}
	defer os.RemoveAll(dir)
	dir = resolve(dir)
	granted := filepath.Join(dir, "granted")
	create(granted, false)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	hidden := filepath.Join(dir, "hidden")
	create(hidden, true)
	const script = "echo >/dev/null && echo >granted/file; cat hidden && echo >granted/read; echo >denied; exit 0"
	args := seatbeltArgs([]string{granted}, Sight{Hidden: []string{hidden}})
	tool := proc.Tool{Argv: slices.Concat([]string{program}, args, []string{"/bin/sh", "-c", script}), Dir: dir, Env: []string{}}
	switch _, err := tool.Output(ctx); {
	case err != nil: // as it is inside another sandbox
		return fmt.Errorf("sandbox-exec does not work here (%w)", err)
	case !exists(filepath.Join(granted, "file")):
		return errors.New("sandbox-exec denied a write that it was told to allow")
	case exists(filepath.Join(dir, "denied")):
		return errors.New("sandbox-exec allowed a write that it was told to deny")
	case exists(filepath.Join(granted, "read")):
		return errors.New("sandbox-exec allowed a read that it was told to deny")
	}
	return nil
}

package confine_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// TestMain lets a scenario run this binary for what a shell cannot do.
func TestMain(m *testing.M) {
	proc.Main()
	var err error
	switch target := os.Getenv("TARGET"); os.Getenv("ACT") {
	case "":
		os.Exit(m.Run())
	case "listen":
		_, err = net.Listen("unix", filepath.Join(os.TempDir(), "socket"))
	case "dial":
		_, err = net.Dial("unix", target)
	case "pty":
		_, _, err = pty.Open()
	case "truncate":
		err = os.Truncate(target, 0)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// worker is a confined shell in a folder of its own, beside one that is protected.
type worker struct {
	testing.TB
	proc.Command
	outside string
}

func newWorker(t testing.TB) worker {
	testkit.NeedConfinement(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir, outside := testkit.TempDir(t), testkit.TempDir(t)
	policy := confine.Policy{Protected: []string{outside}}
	return worker{t, proc.Command{Dir: dir, Env: testkit.Env(t, "SELF="+self, "OUT="+outside), Guard: policy.WorkIn(dir)}, outside}
}

func (w worker) sh(script string) (output string, ok bool) {
	w.Helper()
	var stdout, stderr strings.Builder
	w.Argv, w.Stdout, w.Stderr = []string{"sh", "-ec", script}, &stdout, &stderr
	exit, err := w.Run(w.Context())
	if err != nil {
		w.Fatal(err)
	}
	return strings.TrimSpace(stdout.String() + stderr.String()), exit.Code == 0
}

func TestOrdinaryWorkSucceeds(t *testing.T) {
	for name, script := range map[string]string{
		"move between folders": `mkdir a b; echo >a/f; ln a/f b/g; mv a/f "$TMPDIR/f"; ln -s g b/h; mkfifo p; rm -r a b`,
		"devices":              `echo >/dev/null; echo >/dev/stderr`,
		"listen on a socket":   `ACT=listen "$SELF"`,
		"reach a server":       `ACT=dial TARGET=$OUT/socket "$SELF"`,
		"open a terminal":      `ACT=pty "$SELF"`,
		"go with no cache yet": `echo 'module m' >go.mod; echo 'package m' >m.go; go test .; test -n "$(ls "$(go env GOCACHE)")"; touch ~/go/pkg/x`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorker(t)
			server, err := net.Listen("unix", filepath.Join(w.outside, "socket"))
			if err != nil {
				t.Fatal(err)
			}
			defer server.Close()
			if output, ok := w.sh(script); !ok {
				t.Error(output)
			}
		})
	}
}

func TestWritesOutsideAreDenied(t *testing.T) {
	for _, script := range []string{
		`echo >>$OUT/file`, `rm $OUT/file`, `mv $OUT/file .`, `mkdir $OUT/new`, `ln -s x $OUT/new`, `touch ~/.profile`,
		`ACT=truncate TARGET=$OUT/file "$SELF"`, `touch "$TMPDIR/../beside"`, `sh -c 'sh -c "echo >$OUT/file"'`,
	} {
		if strings.Contains(script, "truncate") && strings.Contains(confine.Mechanism(), "truncated") {
			continue
		}
		for _, terminal := range []bool{false, true} {
			w := newWorker(t)
			w.Terminal = terminal
			file := testkit.WriteFile(t, filepath.Join(w.outside, "file"), "kept")
			if output, ok := w.sh(script); ok || confine.Denial(output) == "" {
				t.Errorf("%s: succeeded is %v, and it said %q", script, ok, output)
			}
			if data, _ := os.ReadFile(file); string(data) != "kept" {
				t.Errorf("%s: the file holds %q", script, data)
			}
		}
	}
}

func TestNothingOfAConfinedCommandIsLeft(t *testing.T) {
	w := newWorker(t)
	output, _ := w.sh(`mkdir -p $TMPDIR/a/b; chmod 500 $TMPDIR/a; sleep 600 & echo $! $TMPDIR`)
	var pid int
	var temp string
	if _, err := fmt.Sscan(output, &pid, &temp); err != nil {
		t.Fatal(output)
	}
	if _, err := os.Stat(temp); err == nil || testkit.Alive(pid) {
		t.Errorf("left its temporary folder or its child: %s", output)
	}
}

// BenchmarkAdded takes turns between a command alone, supervised, and confined too, and reports the medians.
func BenchmarkAdded(b *testing.B) {
	w := newWorker(b)
	w.Argv = []string{"/bin/sh", "-c", ":"}
	free := w.Command
	free.Guard = nil
	ways := []func() error{
		func() error { _, err := proc.Tool{Argv: w.Argv, Env: w.Env}.Output(b.Context()); return err },
		func() error { _, err := free.Run(b.Context()); return err },
		func() error { _, err := w.Run(b.Context()); return err },
	}
	took := make([][]float64, len(ways))
	for b.Loop() {
		for i, way := range ways {
			began := time.Now()
			if err := way(); err != nil {
				b.Fatal(err)
			}
			took[i] = append(took[i], time.Since(began).Seconds()*1000)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(took[i]))[len(took[i])/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(1)-median(0), "supervised-ms")
	b.ReportMetric(median(2)-median(0), "supervised+confined-ms")
}

package testkit

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// WaitFor returns once done is true. Its deadline only keeps a broken test from hanging.
func WaitFor(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// PIDs waits until the file at path has n lines, and returns them as process ids.
func PIDs(t testing.TB, path string, n int) []int {
	t.Helper()
	var data []byte
	WaitFor(t, "process ids in "+path, func() bool {
		data, _ = os.ReadFile(path)
		return strings.Count(string(data), "\n") >= n
	})
	var pids []int
	for field := range strings.FieldsSeq(string(data)) {
		pid, err := strconv.Atoi(field)
		must(t, err)
		pids = append(pids, pid)
	}
	return pids
}

// Alive reports whether a process has the id.
func Alive(pid int) bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

// Gone fails the test for each process that is still there.
func Gone(t testing.TB, pids []int) {
	t.Helper()
	for _, pid := range pids {
		if Alive(pid) {
			t.Errorf("process %d is still running", pid)
		}
	}
}

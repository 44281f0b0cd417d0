package cli

import (
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"

	"agent-team/internal/proc"
)

// TestMain runs more tests at once than there are cores, since each waits for processes and the disk much of the time.
func TestMain(m *testing.M) {
	proc.Main()                                                     // for the proof behind [hostlist]
	_ = flag.Set("test.parallel", strconv.Itoa(runtime.NumCPU()+2)) // the flag exists, and the command line still overrides it
	os.Exit(m.Run())
}

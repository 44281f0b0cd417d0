package cli

import (
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"
)

// TestMain runs more tests at once than there are cores, since each waits for processes and the disk much of the time.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", strconv.Itoa(runtime.NumCPU()+2)) // the flag exists, and the command line still overrides it
	os.Exit(m.Run())
}

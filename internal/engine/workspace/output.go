package workspace

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agent-team/internal/store"
)

// keptOutput is how much of a command's output is kept from its start, and again from its end.
const keptOutput = 1 << 20

// output keeps the start and the end of what a command prints.
type output struct {
	start, end []byte
	total      int64
	// live is the log file, which gets the start of the output as it is printed. It is nil if it could not be
	// created.
	live *os.File
	// shown counts the bytes that have been written to the live file so far.
	shown int
	mask  func(string) string
}

func newOutput(path string, mask func(string) string) *output {
	// Errors here and on the next line are ignored, because saving the whole log meets them again and reports them.
	_ = store.MakeDir(filepath.Dir(path))
	live, _ := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return &output{live: live, mask: mask}
}

func (o *output) Write(p []byte) (int, error) {
	o.total += int64(len(p))
	room := min(keptOutput-len(o.start), len(p))
	o.start = append(o.start, p[:room]...)
	// Only whole lines are written, because a secret that was cut in two would not be masked.
	if last := bytes.LastIndexAny(p[:room], "\n\r"); last >= 0 {
		end := len(o.start) - room + last + 1
		_, _ = o.live.WriteString(o.mask(string(o.start[o.shown:end])))
		o.shown = end
	}
	if o.end = append(o.end, p[room:]...); len(o.end) > 2*keptOutput {
		o.end = slices.Delete(o.end, 0, len(o.end)-keptOutput)
	}
	return len(p), nil
}

func (o *output) close() { _ = o.live.Close() }

func (o *output) String() string {
	end := o.end[max(0, len(o.end)-keptOutput):]
	if cut := o.total - int64(len(o.start)+len(end)); cut > 0 {
		return fmt.Sprintf("%s\n[%d bytes of output are left out here]\n%s", o.start, cut, end)
	}
	return string(o.start) + string(end)
}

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
	live       *os.File // gets the start as it comes, for whoever watches; nil if it could not be made
	shown      int      // how much of the start it has had
	mask       func(string) string
}

func newOutput(path string, mask func(string) string) *output {
	_ = store.MakeDir(filepath.Dir(path)) // a failure of either is reported when the whole log is saved
	live, _ := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return &output{live: live, mask: mask}
}

func (o *output) Write(p []byte) (int, error) {
	o.total += int64(len(p))
	room := min(keptOutput-len(o.start), len(p))
	o.start = append(o.start, p[:room]...)
	if last := bytes.LastIndexAny(p[:room], "\n\r"); last >= 0 { // whole lines, so that no secret is cut in two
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

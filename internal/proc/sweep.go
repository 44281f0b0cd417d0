package proc

import (
	"os"
	"syscall"
	"time"
)

// process is one living process. Its start time tells it from a later one with the same pid.
type process struct {
	pid, parent, group int
	started            int64
}

// tree is everything that the supervisor's command started.
type tree struct {
	leader    int             // the command, and its process group
	adopting  bool            // orphans become our children, so having no child means that all are gone
	childless <-chan struct{} // closed once the supervisor has no child
	seen      map[int]int64   // start times by pid: where orphans are not adopted, the only way to know them again
}

// sweep asks every process to end, then kills those that stay.
// It gives up on one that not even SIGKILL ends, such as another user's.
func (t *tree) sweep() {
	if t.gone() {
		return
	}
	t.signal(syscall.SIGTERM)
	var wake <-chan struct{}
	if t.adopting {
		wake = t.childless
	}
	for start := time.Now(); !t.gone() && time.Since(start) < 3*grace; {
		if time.Since(start) > grace {
			t.signal(syscall.SIGKILL)
		}
		select {
		case <-wake:
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (t *tree) gone() bool {
	select {
	case <-t.childless:
		return t.adopting || len(t.members(processes())) == 0
	default:
		return false
	}
}

func (t *tree) signal(sig syscall.Signal) {
	all := processes()
	if len(all) == 0 { // no process table to read: the group is all that we know
		_ = syscall.Kill(-t.leader, sig)
	}
	for _, member := range t.members(all) {
		// Take the handle first and look again: the pid may have passed to a stranger since the scan.
		handle, err := os.FindProcess(member.pid)
		if err != nil {
			continue
		}
		if now, ok := lookUp(member.pid); ok && now.started == member.started {
			_ = handle.Signal(sig)
		}
		_ = handle.Release()
	}
}

// members picks the tree's processes from all, parents first.
func (t *tree) members(all []process) []process {
	self := os.Getpid()
	children := map[int][]process{}
	var found []process
	for _, p := range all {
		started, seen := t.seen[p.pid]
		if p.parent == self || seen && started == p.started || !t.adopting && p.group == t.leader {
			found = append(found, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	t.seen = map[int]int64{}
	for i := 0; i < len(found); i++ {
		t.seen[found[i].pid] = found[i].started
		found = append(found, children[found[i].pid]...)
	}
	return found
}

package workspace

import (
	"errors"
	"hash/fnv"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"agent-team/internal/engine"
	"agent-team/internal/store"
)

// All the port ranges lie below 32768, because the system assigns ports above that by itself.
const (
	firstPort  = 20000
	portsEach  = 20
	portRanges = 600
)

// ports gives each worktree a range of ports that no other has, in any run of this user's.
// A range is held by a lock, and so is free again when the engine ends, however it ends.
type ports struct {
	mu sync.Mutex
	// held maps each worktree's directory to its range.
	held map[string]portRange
}

type portRange struct {
	first int
	lock  *flock.Flock
}

// port returns the first port of the worktree's range.
func (w *Workspace) port() (int, error) {
	w.pool.ports.mu.Lock()
	defer w.pool.ports.mu.Unlock()
	if mine, ok := w.pool.ports.held[w.Dir]; ok {
		return mine.first, nil
	}
	// The range is noted in a file, so that team exec can use the same one that a running engine holds for the
	// worktree.
	note := filepath.Join(w.scratch(), "port")
	if text, err := os.ReadFile(note); err == nil && w.hold == nil && engine.Live(w.log.Dir) {
		return strconv.Atoi(string(text))
	}
	mine, err := claimPorts(filepath.Join(w.world.State, "locks"), w.Dir)
	if err != nil {
		return 0, err
	}
	if w.pool.ports.held == nil {
		w.pool.ports.held = map[string]portRange{}
	}
	w.pool.ports.held[w.Dir] = mine
	if err := store.MakeDir(w.scratch()); err != nil {
		return mine.first, err
	}
	return mine.first, os.WriteFile(note, []byte(strconv.Itoa(mine.first)), 0o600)
}

// claimPorts locks a free range of ports. Its search starts at a hash of the worktree's path, so that a resume
// usually gets the same range.
func claimPorts(locks, worktree string) (portRange, error) {
	if err := store.MakeDir(locks); err != nil {
		return portRange{}, err
	}
	hash := fnv.New32a()
	// A hash's Write never returns an error.
	_, _ = hash.Write([]byte(worktree))
	start := int(hash.Sum32() % portRanges)
	for i := range portRanges {
		first := firstPort + (start+i)%portRanges*portsEach
		lock := flock.New(filepath.Join(locks, "port-"+strconv.Itoa(first)))
		locked, err := lock.TryLock()
		if err != nil {
			return portRange{}, err
		}
		if locked && rangeIsFree(first) {
			return portRange{first, lock}, nil
		}
		_ = lock.Close()
	}
	return portRange{}, errors.New("no range of ports is free for TEAM_PORT")
}

func rangeIsFree(first int) bool {
	for port := first; port < first+portsEach; port++ {
		if portIsHeld(port) {
			return false
		}
	}
	return true
}

func portIsHeld(port int) bool {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err == nil {
		_ = listener.Close()
	}
	return errors.Is(err, syscall.EADDRINUSE)
}

func (p *ports) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, mine := range p.held {
		_ = mine.lock.Close()
	}
	p.held = nil
}

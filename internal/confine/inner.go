package confine

import (
	"encoding/json"
	"os"
	"runtime"
	"slices"

	"agent-team/internal/proc"
)

// innerFlag, as this program's first argument, has it confine itself to the Sight that follows, and become the
// command after that.
const innerFlag = "--inner-confinement"

// InnerWrites returns the Sight.Writes of an agent CLI's commands, or nil if they may write all that the CLI may.
func (p Policy) InnerWrites(env []string) *Sight {
	var places []string
	for _, place := range p.State {
		if place.CLIOnly {
			places = append(places, place.Path)
		}
	}
	if len(places) == 0 {
		return nil
	}
	p.State = nil
	grants := p.Grants(env)
	isGranted := func(path string) bool { return under(path, grants) }
	hidden := slices.DeleteFunc(resolveAll(places, proc.Getenv(env, "HOME")), isGranted)
	shown := slices.DeleteFunc(grants, func(path string) bool { return !under(path, hidden) })
	return &Sight{Hidden: hidden, Shown: shown}
}

// Inner returns the words that put a command, whose program must be named by its path, in a second confinement.
// An agent CLI's commands enter one inside the CLI's own, and so lose what only the CLI needs. The kernel also keeps
// them from the environment and the memory of every process outside it.
// There are no such words on macOS, where one sandbox cannot start inside another.
func (s Sight) Inner() ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	limits, err := json.Marshal(s)
	return []string{self, innerFlag, string(limits)}, err
}

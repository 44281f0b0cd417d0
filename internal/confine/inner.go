package confine

import (
	"encoding/json"
	"os"
	"runtime"
)

// innerFlag, as this program's first argument, has it confine itself to the Sight that follows, and become the
// command after that.
const innerFlag = "--inner-confinement"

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

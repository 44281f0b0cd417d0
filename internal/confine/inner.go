package confine

import (
	"encoding/json"
	"os"
	"runtime"
)

// Inner is a second confinement, which an agent CLI's commands enter inside the CLI's own. It takes from them what
// only the CLI needs. The kernel also keeps them from the environment and the memory of every process outside it.
type Inner struct {
	Read  Sight
	Write Sight // what is hidden here cannot be written, although the CLI can write it
}

// innerFlag, as this program's first argument, has it enter the Inner that follows and become the command after that.
const innerFlag = "--inner-confinement"

// Prefix returns the words to put before a command, whose program must be named by its path.
// There are none on macOS, where one sandbox cannot start inside another.
func (in Inner) Prefix() ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	limits, err := json.Marshal(in)
	return []string{self, innerFlag, string(limits)}, err
}

package journal

import (
	"fmt"

	"agent-team/internal/render"
)

// SecretScan stands for the command in the check that has found Leaks.
const SecretScan = "secret scan"

// Leak is a place where some work adds the value of one of the owner's secrets. It never holds that value.
type Leak struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"` // 0 where the file's name holds it
	Secret string `json:"secret"`         // its name
}

func (l Leak) String() string {
	if l.Line == 0 {
		return fmt.Sprintf("the name of %s holds %s", l.File, l.Secret)
	}
	return fmt.Sprintf("%s:%d holds %s", l.File, l.Line, l.Secret)
}

// DescribeLeaks names the first few in one line.
func DescribeLeaks(leaks []Leak) string {
	places := make([]string, len(leaks))
	for i, leak := range leaks {
		places[i] = leak.String()
	}
	return render.Few(places)
}

package confine

import (
	"fmt"
	"strings"
)

// seatbeltBase allows all but file writes. In a profile, the last rule that matches decides.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|u?random|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
`

// seatbeltArgs are the arguments of macOS's sandbox-exec, up to the command. Paths travel
// as parameters, so nothing in a name can become a rule. It builds everywhere, to be tested everywhere.
func seatbeltArgs(grants []string) []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	for i, path := range grants {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, path))
		fmt.Fprintf(&profile, "(allow file-write* (subpath (param \"P%d\")))\n", i)
	}
	return append(args, "-p", profile.String(), "--")
}

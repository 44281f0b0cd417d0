package confine

import (
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/confine/egress"
)

// seatbeltList leaves localhost, where the proxy is. A rule about the local end would open every host.
const seatbeltList = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny mach-lookup (global-name "com.apple.dnssd.service"))
`

// withConnectionRules returns the words of a call of sandbox-exec, with the limits at the end of its profile.
func withConnectionRules(argv []string, limits egress.Limits, relays []uint16) []string {
	var params []string
	var rules strings.Builder
	if limits.HasList {
		rules.WriteString(seatbeltList)
		for _, port := range relays {
			fmt.Fprintf(&rules, "(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
		}
	}
	for n, path := range limits.Sockets() {
		name := fmt.Sprintf("S%d", n)
		params = append(params, "-D", name+"="+path)
		fmt.Fprintf(&rules, "(deny network-outbound (remote unix-socket (path-literal (param %q))))\n", name)
	}
	flag := slices.Index(argv, "-p")
	return slices.Concat(argv[:flag], params, []string{"-p", argv[flag+1] + rules.String()}, argv[flag+2:])
}

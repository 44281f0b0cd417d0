package egress

import (
	"context"
	"net/netip"
	"strings"
)

// In tests every name stands for a second address of loopback, and one that starts with "self" for localhost.
func init() {
	lookUp = func(_ context.Context, name string) ([]netip.Addr, error) {
		if strings.HasPrefix(name, "self") {
			return []netip.Addr{loopback}, nil
		}
		return []netip.Addr{netip.MustParseAddr("127.0.0.2")}, nil
	}
}

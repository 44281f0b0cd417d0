package roster

import (
	"slices"

	"agent-team/internal/glob"
)

// Network is "open", or the hosts that may be reached as host[:port]. It is nil when not set, which differs from empty.
type Network []string

const openNetwork = "open"

// IsOpen reports whether the setting says "open".
func (n Network) IsOpen() bool { return len(n) == 1 && n[0] == openNetwork }

// IsList reports whether the setting is a list, which may be empty.
func (n Network) IsList() bool { return n != nil && !n.IsOpen() }

// within reports whether n lets no run reach more than other does. With no setting, some runs get the empty list.
func (n Network) within(other Network) bool {
	return other.IsOpen() || !slices.ContainsFunc(n, func(host string) bool { return !slices.Contains(other, host) })
}

func (l *loader) validateNetwork(key string, n Network) {
	if n.IsOpen() {
		return
	}
	for _, host := range n {
		_, err := glob.ParseHost(host)
		if err != nil {
			l.refuse(key, "%.64q is not host[:port]: %v", host, err)
		}
		if host == openNetwork {
			l.refuse(key, `"open" stands alone, in place of the list`)
		}
	}
}

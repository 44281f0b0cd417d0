package glob

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// Host is a pattern of the form host[:port]. A * in it stands for any text, dots too. With no port it takes any.
type Host struct {
	name string
	port uint16
}

// ParseHost reads a pattern. An IPv6 address is in brackets when a port follows it.
func ParseHost(text string) (Host, error) {
	address, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if err == nil {
		return Host{name: address.Unmap().String()}, nil
	}
	if strings.Contains(text, "/") {
		return Host{}, errors.New("leave out the scheme and the path")
	}
	host := Host{name: text}
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		port, err := strconv.ParseUint(text[colon+1:], 10, 16)
		if err != nil || port == 0 {
			return Host{}, errors.New("a port is a number from 1 to 65535")
		}
		host = Host{strings.Trim(text[:colon], "[]"), uint16(port)}
	}
	host.name = canonicalHost(host.name)
	if !isAddress(host.name) && !IsHostName(strings.ReplaceAll(host.name, "*", "x")) {
		return Host{}, errors.New("a name has only letters, digits, dots, hyphens and *")
	}
	return host, nil
}

// IsHostName reports whether text is a name in lower case that DNS could hold.
func IsHostName(text string) bool {
	return text != "" && len(text) <= 253 && text[0] != '.' &&
		strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

// Match reports whether the pattern takes this name or address with this port.
func (h Host) Match(host string, port uint16) bool {
	return (h.port == 0 || h.port == port) && h.MatchName(host)
}

// MatchName is Match for any port. A pattern of numbers takes only addresses, so 10.* never takes 10.example.com.
func (h Host) MatchName(host string) bool {
	host = canonicalHost(host)
	isNumeric := h.name != "*" && strings.Trim(h.name, "0123456789.*") == ""
	if !isAddress(host) && (isNumeric || !IsHostName(host)) {
		return false
	}
	matches, _ := path.Match(h.name, host) // ParseHost lets no bad pattern through
	return matches
}

// HostsOf returns host:port for each text that is the URL of a web server, and nothing for any other.
func HostsOf(urls ...string) (hosts []string) {
	for _, text := range urls {
		address, err := url.Parse(strings.TrimSpace(text))
		if err != nil || address.Hostname() == "" || strings.Contains(address.Host, "*") {
			continue
		}
		usual, isWeb := map[string]string{"http": "80", "https": "443"}[address.Scheme]
		if isWeb {
			name := strings.TrimSuffix(address.Host, ":"+address.Port())
			hosts = append(hosts, name+":"+cmp.Or(address.Port(), usual))
		}
	}
	return hosts
}

func canonicalHost(host string) string {
	address, err := netip.ParseAddr(host)
	if err == nil {
		return address.Unmap().String()
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

func isAddress(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.Zone() == ""
}

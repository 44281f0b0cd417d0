package glob

import (
	"slices"
	"testing"
)

func TestHostMatch(t *testing.T) {
	for _, tt := range []struct {
		pattern, host string
		port          uint16
		want          bool
	}{
		{"a.test", "A.Test.", 22, true},
		{"a.test", "b.a.test", 443, false},
		{"a.test:443", "a.test", 80, false},
		{"*.a.test:443", "c.b.a.test", 443, true},
		{"*.a.test", "a.test", 443, false},
		{"*.a.test", "ba.test", 443, false},
		{"*.a.test", "b.test#.a.test", 443, false},
		{"*.a.test", "::1%b.a.test", 443, false},
		{"10.*", "10.1.2.3", 443, true},
		{"10.*", "10.a.test", 443, false},
		{"10.1.2.3", "::ffff:10.1.2.3", 443, true},
		{"[fd00::1]:80", "fd00:0::1", 80, true},
		{"*:443", "a.test", 443, true},
	} {
		pattern, err := ParseHost(tt.pattern)
		if err != nil || pattern.Match(tt.host, tt.port) != tt.want {
			t.Errorf("%s on %s:%d: want %t; %v", tt.pattern, tt.host, tt.port, tt.want, err)
		}
	}
}

func TestBadHostIsRefused(t *testing.T) {
	for _, text := range []string{"", "https://a.test", "a.test:0", "a.test:http", ":80", "a b", ".a.test", "a[.test"} {
		if _, err := ParseHost(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestHostsOf(t *testing.T) {
	got := HostsOf("https://me:pw@a.test/v1", "http://[fd00::1]:81", "file:///a", "off", "", "https://*.test")
	if want := []string{"a.test:443", "[fd00::1]:81"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

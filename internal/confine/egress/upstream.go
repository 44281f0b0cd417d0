package egress

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/glob"
	"agent-team/internal/proc"
)

// upstream is the owner's own proxy settings.
type upstream struct {
	secure, plain *url.URL // for tunnels and for plain requests; nil for none
	servers       []server // all that the variables name
	spared        []string // the entries of NO_PROXY
}

// server is a name or an address, and a port.
type server struct {
	host string
	port uint16
}

func (s server) String() string { return net.JoinHostPort(s.host, strconv.Itoa(int(s.port))) }

// serverOf has port 0 for a URL whose port is out of range.
func serverOf(address *url.URL) server {
	usual := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	port, err := strconv.ParseUint(cmp.Or(address.Port(), usual, "1080"), 10, 16)
	if err != nil {
		port = 0
	}
	return server{strings.ToLower(address.Hostname()), uint16(port)}
}

func upstreamOf(env []string) (u upstream) {
	read := func(name string) *url.URL {
		text := proc.Getenv(env, name)
		if !strings.Contains(text, "://") {
			text = "http://" + text
		}
		address, err := url.Parse(text)
		if err != nil || address.Hostname() == "" {
			return nil
		}
		u.servers = append(u.servers, serverOf(address))
		return address
	}
	all := cmp.Or(read("all_proxy"), read("ALL_PROXY"))
	u.secure = cmp.Or(read("https_proxy"), read("HTTPS_PROXY"), all)
	u.plain = cmp.Or(read("http_proxy"), read("HTTP_PROXY"), all)
	spared := cmp.Or(proc.Getenv(env, "no_proxy"), proc.Getenv(env, "NO_PROXY"))
	u.spared = strings.Fields(strings.ReplaceAll(spared, ",", " "))
	return u
}

// spares reports whether the server is reached without the owner's proxy.
func (u upstream) spares(to server) bool {
	return isLocal(to.host) || slices.ContainsFunc(u.spared, func(entry string) bool {
		block, err := netip.ParsePrefix(entry)
		if err == nil {
			address, _ := netip.ParseAddr(to.host) // no block contains a name
			return block.Contains(address)
		}
		domain := strings.TrimPrefix(strings.TrimPrefix(entry, "*."), ".")
		return slices.ContainsFunc([]string{domain, "*." + domain}, func(text string) bool {
			pattern, err := glob.ParseHost(text)
			return err == nil && pattern.Match(to.host, to.port)
		})
	})
}

// Secure speaks TLS to host on conn, and closes conn if it cannot. Only a proxy of the owner's at an https address
// needs it, or a client that asks for such an address without a tunnel. A wrapper does without, since TLS would cost
// each of its calls megabytes, and team links package egress/withtls.
var Secure = func(_ context.Context, conn net.Conn, host string) (net.Conn, error) {
	_ = conn.Close()
	return nil, fmt.Errorf("under a list of hosts a wrapper cannot itself speak TLS to %s; team ask can", host)
}

// dialProxy connects to the owner's proxy. No error quotes its URL, which may hold a password.
func dialProxy(ctx context.Context, proxy *url.URL) (net.Conn, error) {
	if proxy.Scheme != "http" && proxy.Scheme != "https" {
		return nil, fmt.Errorf("under a list of hosts, your own proxy must speak http or https, not %s", proxy.Scheme)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", serverOf(proxy).String())
	if err == nil && proxy.Scheme == "https" {
		return Secure(ctx, conn, proxy.Hostname())
	}
	return conn, err
}

// loginOf is the value of Proxy-Authorization for the owner's proxy, or "".
func loginOf(proxy *url.URL) string {
	if proxy.User == nil {
		return ""
	}
	password, _ := proxy.User.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password))
}

// tunnel asks the owner's proxy for a connection. What the server says is to be read from answers.
func tunnel(ctx context.Context, proxy *url.URL, to server) (net.Conn, io.Reader, error) {
	conn, err := dialProxy(ctx, proxy)
	if err != nil {
		return nil, nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	connect := head{start: []string{"CONNECT", to.String(), "HTTP/1.1"}}
	connect.set("Host", to.String())
	connect.set("Proxy-Authorization", loginOf(proxy))
	_ = connect.writeTo(conn) // the read fails too
	answers := newReader(conn)
	answer, err := readHead(answers)
	if err == nil && answer.start[1] != "200" {
		err = fmt.Errorf("your own proxy answered %s %s", answer.start[1], answer.start[2])
	}
	if err != nil {
		_ = conn.Close()
		return nil, nil, err
	}
	return conn, answers, nil
}

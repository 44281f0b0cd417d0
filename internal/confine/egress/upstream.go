package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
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

// tunnel asks the owner's proxy for a connection. What the server says is to be read from answers.
// No error quotes the proxy's URL, which may hold a password.
func tunnel(ctx context.Context, proxy *url.URL, to server) (conn net.Conn, answers io.Reader, err error) {
	switch proxy.Scheme {
	case "http":
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", serverOf(proxy).String())
	case "https":
		conn, err = new(tls.Dialer).DialContext(ctx, "tcp", serverOf(proxy).String())
	default:
		err = fmt.Errorf("under a list of hosts, your own proxy must speak http or https, not %s", proxy.Scheme)
	}
	if err != nil {
		return nil, nil, err
	}
	opened := conn
	defer context.AfterFunc(ctx, func() { _ = opened.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Host: to.String()}, Header: http.Header{}}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(proxy.User.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	_ = request.Write(conn) // the read fails too
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("your own proxy answered %s", response.Status)
	}
	if err != nil {
		_ = conn.Close()
		return nil, nil, err
	}
	return conn, reader, nil
}

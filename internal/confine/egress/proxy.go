package egress

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"runtime"
	"strings"
	"time"

	"agent-team/internal/glob"
	"agent-team/internal/proc"
)

// connectTimeout is how long one of a host's addresses may take to answer, before the next is tried.
const connectTimeout = 10 * time.Second

// Env returns env with the variables that send programs through the proxy, in place of the owner's own.
func (g *Gate) Env(env []string) []string {
	if !g.limits.HasList {
		return env
	}
	const local = "localhost,127.0.0.1,::1"
	env = proc.Unsetenv(env, "ALL_PROXY", "all_proxy")
	env = proc.Setenv(env, "NO_PROXY="+local, "no_proxy="+local, "NODE_USE_ENV_PROXY=1")
	for _, name := range []string{
		"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY",
	} {
		env = proc.Setenv(env, name+"=http://"+g.proxy.String())
	}
	java := proc.Getenv(env, "JAVA_TOOL_OPTIONS")
	for _, scheme := range []string{"http", "https"} {
		java += fmt.Sprintf(" -D%[1]s.proxyHost=%[2]s -D%[1]s.proxyPort=%[3]d", scheme, g.proxy.Addr(), g.proxy.Port())
	}
	if runtime.GOOS == "darwin" { // its sandbox does not know 127.0.0.1 in the form that IPv6 gives it
		java += " -Djava.net.preferIPv4Stack=true"
	}
	return proc.Setenv(env, "JAVA_TOOL_OPTIONS="+strings.TrimSpace(java))
}

func (g *Gate) startProxy() error {
	listener, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(netip.AddrPortFrom(loopback, 0)))
	if err != nil {
		return err
	}
	g.proxy = netip.AddrPortFrom(loopback, uint16(listener.Addr().(*net.TCPAddr).Port))
	proxy := &http.Server{Handler: http.HandlerFunc(g.serveProxy), ConnState: g.admit, ErrorLog: silent()}
	context.AfterFunc(g.ctx, func() { _ = proxy.Close() })
	go func() { _ = proxy.Serve(listener) }() // it ends with the command
	return nil
}

func silent() *log.Logger { return log.New(io.Discard, "", 0) }

// admit hangs up on any other command, which could otherwise borrow this one's list.
func (g *Gate) admit(conn net.Conn, state http.ConnState) {
	if state != http.StateNew {
		return
	}
	port := uint16(conn.RemoteAddr().(*net.TCPAddr).Port)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.callers != nil && !g.callers[port] {
		_ = conn.Close()
	}
	delete(g.callers, port)
}

func (g *Gate) serveProxy(w http.ResponseWriter, r *http.Request) {
	to := serverOf(r.URL)
	_, notAnAddress := netip.ParseAddr(to.host)
	switch {
	case notAnAddress != nil && !glob.IsHostName(to.host):
		http.Error(w, "team: that is not a host", http.StatusBadRequest)
	case !g.allows(to.host, to.port):
		g.refuse(to.host, to.port)
		http.Error(w, fmt.Sprintf("team: %s is not on the network's list", to), http.StatusForbidden)
	case r.Method == http.MethodConnect:
		g.serveTunnel(w, to)
	default:
		g.forward(w, r, to)
	}
}

// forward passes on one plain request. The next on the same connection is judged anew, as it may name another host.
func (g *Gate) forward(w http.ResponseWriter, r *http.Request, to server) {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	if g.upstream.plain != nil && !g.upstream.spares(to) {
		transport.Proxy = http.ProxyURL(g.upstream.plain)
	} else {
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return g.dial(to) }
	}
	relay := httputil.ReverseProxy{
		Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		Transport: transport, FlushInterval: -1, ErrorLog: silent(),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { sayUnreachable(w, err) },
	}
	relay.ServeHTTP(w, r)
}

func sayUnreachable(w http.ResponseWriter, err error) {
	http.Error(w, "team: "+err.Error(), http.StatusBadGateway)
}

func (g *Gate) serveTunnel(w http.ResponseWriter, to server) {
	far, answers, err := g.reach(to)
	if err != nil {
		sayUnreachable(w, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	defer context.AfterFunc(g.ctx, func() { _, _ = near.Close(), far.Close() })()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // the copies fail too
	sent := make(chan struct{})
	go func() {
		pour(far, buffered.Reader)
		close(sent)
	}()
	pour(near, answers)
	<-sent
}

// pour copies all, and then passes on the end while the other direction goes on.
func pour(to net.Conn, from io.Reader) {
	_, _ = io.Copy(to, from) // a failure ends this direction as its end does
	if half, ok := to.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}

func (g *Gate) reach(to server) (conn net.Conn, answers io.Reader, err error) {
	if g.upstream.secure != nil && !g.upstream.spares(to) {
		return tunnel(g.ctx, g.upstream.secure, to)
	}
	conn, err = g.dial(to)
	return conn, conn, err
}

// dial looks the name up once, and connects to an address that it has judged.
func (g *Gate) dial(to server) (net.Conn, error) {
	addresses, err := lookUp(g.ctx, to.host)
	if err != nil {
		return nil, err
	}
	err = fmt.Errorf("%s leads to no address that may be reached", to.host)
	for _, address := range addresses {
		if !g.mayLeadTo(address.Unmap(), to.port) {
			g.refuse(address.Unmap().String(), to.port)
			continue
		}
		var conn net.Conn
		dialer := net.Dialer{Timeout: connectTimeout}
		conn, err = dialer.DialContext(g.ctx, "tcp", netip.AddrPortFrom(address.Unmap(), to.port).String())
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

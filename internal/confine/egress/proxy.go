package egress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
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
	// Maven 3.9 follows those only when it is told to.
	java += " -Daether.connector.http.useSystemProperties=true"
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
	context.AfterFunc(g.ctx, func() { _ = listener.Close() })
	go func() {
		for g.ctx.Err() == nil {
			conn, err := listener.AcceptTCP()
			if err != nil { // as when the process has no descriptor left
				time.Sleep(10 * time.Millisecond)
				continue
			}
			go g.serveProxy(conn)
		}
	}()
	return nil
}

// admits turns away any other command, which could otherwise borrow this one's list.
func (g *Gate) admits(conn net.Conn) bool {
	port := uint16(conn.RemoteAddr().(*net.TCPAddr).Port)
	g.mu.Lock()
	defer g.mu.Unlock()
	admitted := g.callers == nil || g.callers[port]
	delete(g.callers, port)
	return admitted
}

// request is what a command has asked of the proxy.
type request struct {
	head
	url  *url.URL // nil for a tunnel
	to   server
	size int64         // of its body
	rest *bufio.Reader // what follows its head
}

func readRequest(conn net.Conn) (r request, err error) {
	r.rest = newReader(conn)
	r.head, err = readHead(r.rest)
	if err != nil {
		return r, err
	}
	method, target := r.start[0], r.start[1]
	if method == "CONNECT" {
		target = "https://" + target
	}
	address, err := url.Parse(target)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return r, errNoHost
	}
	r.to = serverOf(address)
	if _, notAnAddress := netip.ParseAddr(r.to.host); notAnAddress != nil && !glob.IsHostName(r.to.host) {
		return r, errNoHost
	}
	if method == "CONNECT" {
		return r, nil
	}
	r.url = address
	r.size, err = r.bodySize()
	if r.start[2] != "HTTP/1.1" && r.start[2] != "HTTP/1.0" {
		err = errMalformed
	}
	return r, err
}

var errNoHost = errors.New("that is not a host")

// serveProxy serves one request. Any other must come on a new connection, to be judged anew.
func (g *Gate) serveProxy(near *net.TCPConn) {
	defer near.Close()
	if !g.admits(near) {
		return
	}
	defer context.AfterFunc(g.ctx, func() { _ = near.Close() })()
	r, err := readRequest(near)
	switch {
	case err != nil:
		sayError(near, "400 Bad Request", err)
	case !g.allows(r.to.host, r.to.port):
		g.refuse(r.to.host, r.to.port)
		sayError(near, "403 Forbidden", fmt.Errorf("%s is not on the network's list", r.to))
	default:
		serve := g.forward
		if r.url == nil {
			serve = g.serveTunnel
		}
		if err := serve(near, r); err != nil {
			sayError(near, "502 Bad Gateway", err)
		}
	}
	// Closing with a body unread would reset the connection, and the answer might be lost with it.
	_ = near.CloseWrite()
	_ = near.SetReadDeadline(time.Now().Add(connectTimeout))
	_, _ = io.Copy(io.Discard, near)
}

// forward passes on one plain request. It fails only before any final answer is sent.
func (g *Gate) forward(near net.Conn, r request) error {
	r.makeLast()
	r.set("Host", r.url.Host)
	far, err := g.dialFor(&r)
	if err != nil {
		return err
	}
	defer far.Close()
	defer context.AfterFunc(g.ctx, func() { _ = far.Close() })()
	go func() { // a server may answer before it has the body, and stop reading
		_ = r.writeTo(far)
		err := copyBody(far, r.rest, r.size)
		if _, isOfConnection := errors.AsType[*net.OpError](err); err == nil || isOfConnection {
			_, _ = io.Copy(io.Discard, r.rest)
		}
		_ = far.Close() // the command has hung up, or its body is malformed
	}()
	answers := newReader(far)
	for {
		answer, err := readHead(answers)
		if err != nil {
			return fmt.Errorf("%s gave no answer: %w", r.to, err)
		}
		if strings.HasPrefix(answer.start[1], "1") { // such as 100 Continue, which another follows
			_ = answer.writeTo(near)
			continue
		}
		answer.makeLast()
		_ = answer.writeTo(near) // the copy fails too
		pour(near, answers)
		return nil
	}
}

// dialFor connects to whoever takes a plain request next, and words the request's target for them.
func (g *Gate) dialFor(r *request) (net.Conn, error) {
	if proxy := g.upstream.plain; proxy != nil && !g.upstream.spares(r.to) {
		r.start[1] = r.url.Scheme + "://" + r.url.Host + r.url.RequestURI()
		r.set("Proxy-Authorization", loginOf(proxy))
		return dialProxy(g.ctx, proxy)
	}
	r.start[1] = r.url.RequestURI()
	conn, err := g.dial(r.to)
	if err == nil && r.url.Scheme == "https" { // some clients leave that to the proxy
		return Secure(g.ctx, conn, r.to.host)
	}
	return conn, err
}

// serveTunnel fails only before the tunnel is open.
func (g *Gate) serveTunnel(near net.Conn, r request) error {
	far, answers, err := g.reach(r.to)
	if err != nil {
		return err
	}
	defer far.Close()
	defer context.AfterFunc(g.ctx, func() { _ = far.Close() })()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // the copies fail too
	sent := make(chan struct{})
	go func() {
		pour(far, r.rest)
		close(sent)
	}()
	pour(near, answers)
	<-sent
	return nil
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

package egress_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"agent-team/internal/proc"
)

// TestMain lets a test run this binary as a client, which prints how each of its acts came out.
func TestMain(m *testing.M) {
	proc.Main()
	if len(os.Args) < 2 || os.Args[1] != "act" {
		os.Exit(m.Run())
	}
	for _, text := range os.Args[2:] {
		name, target, _ := strings.Cut(text, " ")
		if err := acts[name](target); err != nil {
			fmt.Println(strings.TrimSpace(err.Error()))
		} else {
			fmt.Println("ok")
		}
	}
}

var acts = map[string]func(target string) error{
	"tcp":  func(target string) error { return dial("tcp", target) },
	"udp":  func(target string) error { return dial("udp", target) },
	"unix": func(target string) error { return dial("unix", target) },
	"get":  get,
	"tunnel": func(target string) error {
		conn, err := net.Dial("tcp", strings.TrimPrefix(os.Getenv("HTTPS_PROXY"), "http://"))
		if err != nil {
			return err
		}
		fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\nGET / HTTP/1.0\r\n\r\n", target)
		return wantReached(conn)
	},
	"sendto": func(target string) error {
		return unix.Sendto(socket(unix.SOCK_DGRAM), []byte("to"), 0, address(target))
	},
	"sendmsg": func(target string) error {
		return unix.Sendmsg(socket(unix.SOCK_DGRAM), []byte("msg"), nil, address(target), 0)
	},
	"fastopen": func(target string) error {
		return unix.Sendto(socket(unix.SOCK_STREAM), []byte("x"), unix.MSG_FASTOPEN, address(target))
	},
	"mptcp": func(string) error {
		_, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP)
		return err
	},
	"raw": func(string) error {
		_, err := unix.Socket(unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_UDP)
		return err
	},
	"uring": func(string) error {
		_, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(new([120]byte))), 0)
		return errno
	},
	"pass": passDescriptor,
}

func socket(kind int) int {
	fd, _ := unix.Socket(unix.AF_INET, kind, 0) // the call that uses it fails too
	return fd
}

func address(target string) unix.Sockaddr {
	to := netip.MustParseAddrPort(target)
	return &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}
}

// dial knows nothing of proxies, and looks for a name server on loopback, whatever the machine's is.
func dial(network, target string) error {
	nameServer := func(context.Context, string, string) (net.Conn, error) { return net.Dial("udp", "127.0.0.2:53") }
	dialer := net.Dialer{Resolver: &net.Resolver{PreferGo: true, Dial: nameServer}}
	_, err := dialer.Dial(network, target)
	return err
}

// get takes HOST:PORT, and after it a proxy in place of the variable's.
func get(target string) error {
	target, own, hasOwn := strings.Cut(target, " ")
	if !hasOwn {
		own = os.Getenv("HTTP_PROXY")
	}
	proxy, err := url.Parse(own)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}).Get("http://" + target)
	if err != nil {
		return err
	}
	return wantReached(response.Body)
}

func wantReached(answer io.Reader) error {
	text, _ := io.ReadAll(answer) // what came before a reset counts
	if !strings.HasSuffix(string(text), "reached") {
		return fmt.Errorf("%q", text)
	}
	return nil
}

// passDescriptor sends one end of a pipe over a Unix socket, and writes to what arrives.
func passDescriptor(string) error {
	pair, pairErr := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	reader, writer, pipeErr := os.Pipe()
	if err := errors.Join(pairErr, pipeErr); err != nil {
		return err
	}
	rights := unix.UnixRights(int(writer.Fd()))
	if _, err := unix.SendmsgBuffers(pair[0], [][]byte{[]byte("rea"), []byte("ched")}, rights, nil, 0); err != nil {
		return err
	}
	data := make([]byte, 16)
	size, _, _, _, err := unix.Recvmsg(pair[1], data, rights, 0)
	if err != nil {
		return err
	}
	passed := int(rights[unix.SizeofCmsghdr])
	_, err = unix.Write(passed, data[:size])
	return errors.Join(err, unix.Close(passed), writer.Close(), wantReached(reader))
}

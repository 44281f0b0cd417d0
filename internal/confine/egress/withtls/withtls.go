// Package withtls lets the proxy of package egress speak TLS, in a program that imports it.
package withtls

import (
	"context"
	"crypto/tls"
	"net"

	"agent-team/internal/confine/egress"
)

func init() {
	egress.Secure = func(ctx context.Context, conn net.Conn, host string) (net.Conn, error) {
		secured := tls.Client(conn, &tls.Config{ServerName: host})
		if err := secured.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		return secured, nil
	}
}

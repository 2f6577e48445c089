package localpg

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// The settings that docs/deployment.md gives, and what it takes to run on loopback.
const pgBouncerConfig = `[databases]
* = host=127.0.0.1 port=%d auth_user=sekali

[pgbouncer]
pool_mode = transaction
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
max_client_conn = 1000
server_idle_timeout = 10
`

// StartPgBouncer starts an installed PgBouncer in front of s, in transaction mode, and
// returns the URL for a service to use.
func (s *Server) StartPgBouncer(ctx context.Context) (serviceURL string, stop func(), err error) {
	port, err := FreePort()
	if err != nil {
		return "", nil, err
	}
	address, _ := url.Parse(s.URL) // Start made it
	password, _ := address.User.Password()
	address.Host, address.RawQuery = fmt.Sprint("127.0.0.1:", port), address.RawQuery+"&default_query_exec_mode=cache_describe"

	dir, err := os.MkdirTemp("", "sekali-pgbouncer-")
	if err != nil {
		return "", nil, err
	}
	users, config := filepath.Join(dir, "users"), filepath.Join(dir, "config")
	cmd := unprivileged("pgbouncer", "--quiet", config)
	cmd.Stderr = os.Stderr
	err = errors.Join(
		os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", "sekali", password), 0o600),
		os.WriteFile(config, fmt.Appendf(nil, pgBouncerConfig, s.Config.Port, port, users), 0o600),
		chownToServer(dir), chownToServer(users), chownToServer(config), cmd.Start(),
	)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	stop = func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), os.RemoveAll(dir) }

	direct, _, _ := strings.Cut(address.String(), "&")
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgconn.Connect(ctx, direct)
		if err == nil {
			return address.String(), stop, conn.Close(ctx)
		}
		if time.Now().After(deadline) {
			stop()
			return "", nil, fmt.Errorf("PgBouncer did not start: %w", err)
		}
	}
}

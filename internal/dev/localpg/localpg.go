// Package localpg runs a private PostgreSQL as a child process, on loopback and
// with a password. It never touches a system cluster.
package localpg

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// startTimeout leaves room for crash recovery.
const startTimeout = 2 * time.Minute

// TestSettings make a server fast for tests, and unable to survive a crash of its machine.
var TestSettings = []string{"max_connections=500", "fsync=off", "full_page_writes=off", "autovacuum=off"}

// Config describes a server.
type Config struct {
	// Dir holds the cluster, its password and its log. They are made on first use.
	Dir string
	// Bin is the folder with initdb and postgres. If it is empty they are looked
	// for, and downloaded when none are installed.
	Bin string
	// Major is the version to look for, such as "15". Empty takes any.
	Major string
	// Port is where to listen. Zero picks a free one.
	Port int
	// Settings are further server parameters, each as name=value.
	Settings []string
	// Env is added to the server's environment, each as name=value.
	Env []string
}

// Server is a running PostgreSQL. On Linux it also ends when this process dies.
type Server struct {
	// URL reaches the database "postgres" as a superuser.
	URL string
	// Config is what Start was given, with Bin and Port filled in.
	Config Config

	process *os.Process
	exited  chan struct{}
}

// Start starts the cluster in config.Dir, and returns once it takes connections.
func Start(ctx context.Context, config Config) (*Server, error) {
	password, err := prepare(ctx, &config)
	if err != nil {
		return nil, err
	}
	if config.Port == 0 {
		if config.Port, err = FreePort(); err != nil {
			return nil, err
		}
	}
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword("sekali", password),
		Host: net.JoinHostPort("127.0.0.1", strconv.Itoa(config.Port)), Path: "postgres", RawQuery: "sslmode=disable",
	}
	s := &Server{URL: address.String(), Config: config}
	if err := s.Restart(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Restart starts a server that has ended, at the same address.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.launch(); err != nil {
		return err
	}
	err := s.awaitReady(ctx)
	if err != nil {
		s.Stop()
	}
	return err
}

// StartTemp starts a cluster in a temporary folder, which stop removes.
func StartTemp(ctx context.Context, config Config) (s *Server, stop func(), err error) {
	if config.Dir, err = os.MkdirTemp("", "sekali-postgres-"); err != nil {
		return nil, nil, err
	}
	if s, err = Start(ctx, config); err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(config.Dir))
	}
	return s, func() { s.Stop(); _ = os.RemoveAll(config.Dir) }, nil
}

// prepare finds the binaries, makes the cluster if there is none, and returns its password.
func prepare(ctx context.Context, config *Config) (password string, err error) {
	cluster, passwordFile := filepath.Join(config.Dir, "cluster"), filepath.Join(config.Dir, "password")
	version, err := os.ReadFile(filepath.Join(cluster, "PG_VERSION"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if config.Bin == "" {
		if config.Bin, err = findBinaries(ctx, cmp.Or(strings.TrimSpace(string(version)), config.Major)); err != nil {
			return "", err
		}
	}
	if len(version) > 0 {
		saved, err := os.ReadFile(passwordFile)
		return string(saved), err
	}

	// The cluster is made in another folder and renamed, so that an interrupted initdb leaves no partial cluster.
	fresh := cluster + ".new"
	password = rand.Text()
	if err := errors.Join(os.RemoveAll(fresh), os.MkdirAll(fresh, 0o700), os.WriteFile(passwordFile, []byte(password), 0o600)); err != nil {
		return "", err
	}
	initdb := unprivileged(filepath.Join(config.Bin, "initdb"), "--username=sekali", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C")
	if slices.Contains(config.Settings, "fsync=off") {
		initdb.Args = append(initdb.Args, "--no-sync")
	}
	defer closeExtraFiles(initdb)
	if err := errors.Join(passFile(initdb, "-D", fresh), passFile(initdb, "--pwfile", passwordFile)); err != nil {
		return "", err
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return "", fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return password, os.Rename(fresh, cluster)
}

func (s *Server) logFile() string { return filepath.Join(s.Config.Dir, "postgres.log") }

func (s *Server) launch() error {
	cmd := unprivileged(filepath.Join(s.Config.Bin, "postgres"))
	cmd.Env = append(os.Environ(), s.Config.Env...)
	defer closeExtraFiles(cmd)
	if err := passFile(cmd, "-D", filepath.Join(s.Config.Dir, "cluster")); err != nil {
		return err
	}
	settings := []string{"listen_addresses=127.0.0.1", "port=" + strconv.Itoa(s.Config.Port), "unix_socket_directories="}
	for _, setting := range append(settings, s.Config.Settings...) {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	log, err := os.OpenFile(s.logFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log

	started := make(chan error)
	s.exited = make(chan struct{})
	go func() {
		// Linux signals the child when the thread that started it ends, so that thread has to stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(s.exited)
		err := cmd.Start()
		s.process = cmd.Process
		if started <- err; err == nil {
			_ = cmd.Wait() // its log says why it ended
		}
	}()
	return <-started
}

func closeExtraFiles(cmd *exec.Cmd) {
	for _, f := range cmd.ExtraFiles {
		_ = f.Close() // read-only
	}
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		conn, err := pgconn.Connect(ctx, s.URL)
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("PostgreSQL did not start, see %s: %w", s.logFile(), err)
		case <-s.exited:
			log, _ := os.ReadFile(s.logFile())
			lines := strings.Split(strings.TrimSpace(string(log)), "\n")
			return fmt.Errorf("PostgreSQL in %s stopped:\n%s", s.Config.Dir, strings.Join(lines[max(0, len(lines)-3):], "\n"))
		}
	}
}

// Stop shuts the server down cleanly, and waits until it has.
func (s *Server) Stop() { s.Signal(os.Interrupt) }

// Signal ends the server with sig, and waits until it has ended.
func (s *Server) Signal(sig os.Signal) {
	_ = s.process.Signal(sig) // it fails only if the server has ended already
	<-s.exited
}

// FreePort returns a loopback port that nothing is listening on.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	return address.Port, listener.Close()
}

// Package pgtest gives each test a database to itself on a real PostgreSQL: the
// one that DATABASE_URL names, or else a private one.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/sekali/sekali/internal/dev/localpg"
)

// server is the PostgreSQL that this process's tests share.
var server struct {
	url *url.URL
	// serviceURL is the way that the service takes to it, such as through a pooler.
	serviceURL *url.URL
	// prefix starts the name of every database and role that this process makes.
	prefix string

	mu    sync.Mutex
	undos []func() error
}

// Main runs a package's tests, and removes all that they made. Call it from TestMain.
func Main(m *testing.M) int { return runMain(m, func() error { return nil }) }

func runMain(m *testing.M, prepare func() error) int {
	code := 1
	err := connect()
	if err == nil {
		err = prepare()
	}
	if err == nil {
		code = m.Run()
		for _, db := range spares.dbs {
			err = errors.Join(err, db.drop())
		}
	}
	for i := len(server.undos) - 1; i >= 0; i-- {
		err = errors.Join(err, server.undos[i]())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return 1
	}
	return code
}

func atExit(undo func() error) {
	server.mu.Lock()
	defer server.mu.Unlock()
	server.undos = append(server.undos, undo)
}

func connect() (err error) {
	server.prefix = "sekali_test_" + randomName() + "_"
	address := os.Getenv("DATABASE_URL")
	if address == "" {
		postgres, stop, err := localpg.StartTemp(context.Background(), localpg.Config{Bin: os.Getenv("SEKALI_POSTGRES_BIN"), Settings: localpg.TestSettings})
		if err != nil {
			return err
		}
		atExit(func() error { stop(); return nil })
		address = postgres.URL
	}
	if server.url, err = url.Parse(address); err != nil || server.url.Scheme == "" {
		return errors.New("the tests need DATABASE_URL in the form postgres://user:password@host/database")
	}
	if way := os.Getenv("SEKALI_TEST_SERVICE_URL"); way != "" {
		server.serviceURL, err = url.Parse(way)
	}
	return err
}

func randomName() string { return strings.ToLower(rand.Text()[:8]) }

// urlOf returns the URL of another database on the server.
func urlOf(database string) *url.URL {
	u := *server.url
	u.Path = "/" + database
	return &u
}

func execAt(address *url.URL, statements ...string) error {
	return localpg.Exec(context.Background(), address.String(), statements...)
}

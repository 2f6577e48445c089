package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/db/paydb"
)

const urlFile = "database-url"

// SaveDatabaseURL saves the private PostgreSQL's URL in dir, and returns the file's path.
func SaveDatabaseURL(dir, url string) (string, error) { return save(dir, urlFile, url) }

// IsPrivate reports whether dev should start its own PostgreSQL: url is empty, or is
// still exported from an earlier run in dir, which had another port.
func IsPrivate(dir, url string) bool {
	saved, _ := os.ReadFile(filepath.Join(dir, urlFile)) // there is none before the first run
	credentials, _, found := strings.Cut(string(saved), "@")
	return url == "" || (found && strings.HasPrefix(url, credentials+"@"))
}

// CheckUnused refuses a database that serve is using, which dev would migrate and
// put pretend money in.
func CheckUnused(ctx context.Context, pool *pgxpool.Pool) error {
	status, err := migrator.Payments.Status(ctx, pool)
	if err != nil || status.Version == 0 || status.Dirty {
		return err
	}
	tenants, err := paydb.New(pool).ListTenantNames(ctx)
	if len(tenants) > 0 && !slices.Contains(tenants, tenantName) {
		return errors.New("DATABASE_URL names a database that has tenants of its own, and dev moves pretend money; " +
			"unset it, or run `sekali serve`, or allow this with `sekali tenant create demo`")
	}
	return err
}

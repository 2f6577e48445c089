package migrator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/golang-migrate/migrate/v4/database"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A migration that gives up on a lock is tried again, after a pause in which the traffic behind it catches up.
// Each attempt waits one lockWait longer: where requests queue for an account, some are always older than that.
const (
	maxAttempts  = 6
	attemptPause = 500 * time.Millisecond
	lockWait     = 300 * time.Millisecond
)

// lockTimeout returns the setting for an attempt. The files have the first attempt's.
func lockTimeout(attempt int) string {
	return fmt.Sprintf("SET LOCAL lock_timeout = '%dms'", int64(attempt)*lockWait.Milliseconds())
}

// atomicDriver runs each file as one transaction. It leaves the version clean after a migration that
// PostgreSQL refused, one that gave up on a lock for instance, since that changed nothing.
type atomicDriver struct {
	database.Driver
	conn *pgx.Conn
	// before is the version from which the running migration starts.
	before int
}

func (d *atomicDriver) SetVersion(version int, dirty bool) (err error) {
	if dirty {
		if d.before, _, err = d.Version(); err != nil {
			return err
		}
	}
	return d.Driver.SetVersion(version, dirty)
}

func (d *atomicDriver) Run(migration io.Reader) error {
	file, err := io.ReadAll(migration)
	if err != nil {
		return err
	}
	ctx := context.Background() // a migration that has begun is finished
	for attempt := 1; ; attempt++ {
		err := d.exec(ctx, splitStatements(strings.ReplaceAll(string(file), lockTimeout(1), lockTimeout(attempt))))
		refusal, refused := errors.AsType[*pgconn.PgError](err)
		switch {
		case refused && attempt < maxAttempts && (refusal.Code == pgerrcode.LockNotAvailable || refusal.Code == pgerrcode.DeadlockDetected):
			slog.InfoContext(ctx, "a migration gave up waiting for a lock, and will try again", "from_version", max(0, d.before))
			time.Sleep(attemptPause)
		case refused && d.Driver.SetVersion(d.before, false) == nil:
			return fmt.Errorf("%w; that migration was not applied, and can be run again from version %d", err, max(0, d.before))
		default:
			return err
		}
	}
}

// exec sends statements one at a time, because Citus passes a statement on to its workers together with
// all the text that came with it. A lone statement gets no BEGIN, which CREATE INDEX CONCURRENTLY forbids.
func (d *atomicDriver) exec(ctx context.Context, statements []string) error {
	each := func(pgx.Tx) error {
		for _, statement := range statements {
			if _, err := d.conn.Exec(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}
	if len(statements) == 1 {
		return each(nil)
	}
	return pgx.BeginFunc(ctx, d.conn, each)
}

// token matches a semicolon, and the start or the whole of each thing that can hide one: a comment, a quoted
// text or name, and the tag of a dollar quote. The files use no block comments and no backslash escapes.
var token = regexp.MustCompile(`;|--[^\n]*|'[^']*'|"[^"]*"|\$(?:[A-Za-z_]\w*)?\$`)

func splitStatements(file string) (statements []string) {
	start := 0
	for next := 0; ; {
		found := token.FindStringIndex(file[next:])
		if found == nil {
			break
		}
		text := file[next+found[0] : next+found[1]]
		switch next += found[1]; text[0] {
		case '$':
			_, rest, _ := strings.Cut(file[next:], text)
			next = len(file) - len(rest)
		case ';':
			statements, start = append(statements, file[start:next]), next
		}
	}
	if strings.TrimSpace(file[start:]) != "" {
		statements = append(statements, file[start:])
	}
	return statements
}

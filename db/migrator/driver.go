package migrator

import (
	"errors"
	"fmt"
	"io"

	"github.com/golang-migrate/migrate/v4/database"
	"github.com/jackc/pgx/v5/pgconn"
)

// atomicDriver leaves the version clean after a migration that PostgreSQL refused. Each file is one
// transaction, so such a migration, one that gave up on a lock for instance, changed nothing.
type atomicDriver struct {
	database.Driver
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
	err := d.Driver.Run(migration)
	if failure, ok := errors.AsType[database.Error](err); ok {
		err = failure.OrigErr // without the text of the whole file
	}
	if _, refused := errors.AsType[*pgconn.PgError](err); refused && d.Driver.SetVersion(d.before, false) == nil {
		return fmt.Errorf("%w; that migration changed nothing, and can be run again", err)
	}
	return err
}

package pipe

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

var (
	// endingStatement matches a statement that ends the transaction.
	endingStatement = regexp.MustCompile(`(?i)^(\s|--.*\n|/\*(?s:.*?)\*/)*((commit|end|abort|prepare\s+transaction)\b|rollback(\s+(work|transaction|and|no|chain))*\s*(;|$))`)
	// rollbackInScript finds a ROLLBACK among several statements, since those after it would commit by themselves.
	// A COMMIT there cannot be told from the END of a block, and PostgreSQL refuses it for a key with no answer.
	rollbackInScript = regexp.MustCompile(`(?im)(^|;)\s*(rollback|abort)(\s+(work|transaction|and|no|chain))*\s*(;|\z)`)
)

// refuseEnding stops the session if a borrower's SQL would end the transaction.
func (tx *Tx) refuseEnding(ending *regexp.Regexp, sql string) {
	if tx.parent == nil || !ending.MatchString(sql) {
		return
	}
	tx.session.mu.Lock()
	defer tx.session.mu.Unlock()
	if !tx.isClosed() {
		tx.session.fatal = errEnded
	}
}

func (tx *Tx) beforeUnchecked() {
	s := tx.session
	s.mu.Lock()
	usable := tx.usable() == nil
	s.mu.Unlock()
	if usable && s.BeforeUnchecked != nil {
		s.BeforeUnchecked()
	}
}

// isClosed reports whether tx, or one that it came from, has ended. The session's mu must be held.
func (tx *Tx) isClosed() bool { return tx.closed || (tx.parent != nil && tx.parent.isClosed()) }

// usable reports why tx cannot take a statement. The session's mu must be held.
func (tx *Tx) usable() error {
	if tx.isClosed() || (tx.parent != nil && tx.session.isCommitting && tx.session.trailing == "") { // COMMIT has been sent
		return pgx.ErrTxClosed
	}
	return cmp.Or(tx.session.fatal, tx.session.failed)
}

// lock takes the connection for one statement, and returns those that were queued before it.
func (tx *Tx) lock() (queued []*pgx.QueuedQuery, err error) {
	s := tx.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := tx.usable(); err != nil || s.inUse {
		return nil, cmp.Or(err, errInUse)
	}
	if s.checkOpen(); s.fatal != nil {
		return nil, s.fatal
	}
	queued, s.queued, s.inUse, s.sentBegin = s.queued, nil, true, true
	return queued, nil
}

// lockAndFlush is lock for a statement that cannot share a round trip with the queued ones.
func (tx *Tx) lockAndFlush(ctx context.Context) error {
	if tx.mustGoWithCommit() { // COMMIT would be sent before the statement
		return errNotWithCommit
	}
	queued, err := tx.lock()
	if len(queued) > 0 {
		if err = tx.session.send(ctx, queued).Close(); err != nil {
			return tx.session.unlock(err)
		}
	}
	return err
}

func (tx *Tx) mustGoWithCommit() bool {
	tx.session.mu.Lock()
	defer tx.session.mu.Unlock()
	return tx.parent != nil && tx.session.isCommitting && !tx.isClosed()
}

// lockFor is lock, or lockAndFlush if pgx cannot put the statement in a batch: it takes neither a
// script of several statements nor query options there.
func (tx *Tx) lockFor(ctx context.Context, sql string, args []any) (queued []*pgx.QueuedQuery, err error) {
	tx.refuseEnding(endingStatement, sql)
	if tx.parent == nil || !slices.ContainsFunc(args, isQueryOption) && (len(args) > 0 || !strings.Contains(sql, ";")) {
		return tx.lock()
	}
	tx.refuseEnding(rollbackInScript, sql)
	tx.beforeUnchecked()
	return nil, tx.lockAndFlush(ctx)
}

func isQueryOption(arg any) bool {
	switch arg.(type) {
	case pgx.QueryExecMode, pgx.QueryResultFormats, pgx.QueryResultFormatsByOID:
		return true
	}
	return false
}

package idempotency

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// forgetLockAfter is how long a locked row is remembered once no request needs it.
const forgetLockAfter = time.Minute

// lockedRows remembers the rows that another transaction has kept locked. Now and then one request
// tries such a row, and the others that need it wait in memory, where they cost nothing.
type lockedRows struct {
	mu   sync.Mutex
	rows map[keyID]lockedRow
}

type lockedRow struct{ since, nextTry time.Time }

func (l *lockedRows) add(scope, name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known := l.rows[keyID{scope, name}]; !known {
		now := time.Now()
		maps.DeleteFunc(l.rows, func(_ keyID, row lockedRow) bool { return now.Sub(row.nextTry) > forgetLockAfter })
		l.rows[keyID{scope, name}] = lockedRow{since: now, nextTry: now}
	}
}

func (l *lockedRows) remove(scope string, names []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range names {
		delete(l.rows, keyID{scope, name})
	}
}

// takeTurn reports whether any of the rows is locked, and if so whether it is the caller's turn to try.
// The longer a row has been locked, the fewer turns there are.
func (l *lockedRows) takeTurn(scope string, names []string) (locked, turn bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if slices.ContainsFunc(names, func(name string) bool { return now.Before(l.rows[keyID{scope, name}].nextTry) }) {
		return true, false
	}
	for _, name := range names {
		if row, known := l.rows[keyID{scope, name}]; known {
			row.nextTry = now.Add(min(briefLockTimeout+now.Sub(row.since)/4, maxPause))
			l.rows[keyID{scope, name}], locked = row, true
		}
	}
	return locked, locked
}

// tryLockedRows runs m as a group of one, which waits only briefly. If that works, its rows are free again.
func (q *queues[T]) tryLockedRows(ctx context.Context, m *member[T]) error {
	m.group = m.Endpoint
	err := q.runAlone(ctx, m)
	if err == nil && m.verdict == won {
		q.locked.remove(m.Scope, m.rows)
	}
	return err
}

// waitForLockedRows has m try again later, unless it is a replay, which needs no row.
func (q *queues[T]) waitForLockedRows(ctx context.Context, m *member[T]) error {
	if !m.waits && !m.essential {
		if err := q.engine.lookUpAlone(ctx, m.request, false); err != nil || m.verdict != undecided {
			return cmp.Or(err, m.verdict.err())
		}
	}
	m.waits, m.verdict = true, held
	return errRowLocked
}

// markHeld gives a verdict to the members that need a locked row.
func (q *queues[T]) markHeld(ctx context.Context, tx *Tx, members []*member[T]) (err error) {
	defer recoverAsError(&err)
	rows, err := callForEach(ctx, tx, members, q.Held)
	for i, row := range rows {
		if m := members[i]; row != "" {
			m.verdict, m.waits, m.rows = held, true, append(m.rows, row)
			q.locked.add(m.Scope, row)
			q.noteTrouble(m.Scope, false)
		}
	}
	return err
}

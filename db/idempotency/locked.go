package idempotency

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// forgetLockAfter is how long after its last try a locked row may be forgotten.
const forgetLockAfter = time.Minute

// lockedRow is a row that another transaction has kept locked. The members that need it wait in memory,
// where they cost nothing, and now and then one of them tries it.
type lockedRow struct{ since, nextTry time.Time }

// markHeld gives a verdict to the members that need a locked row, and remembers the row.
func (q *queues[T]) markHeld(ctx context.Context, tx *Tx, members []*member[T]) (err error) {
	defer recoverAsError(&err)
	rows, err := callForEach(ctx, tx, members, q.Held)
	for i, row := range rows {
		if m := members[i]; row != "" {
			m.verdict = held
			q.noteTrouble(m.Scope, false)
			if !slices.Contains(m.heldRows, row) {
				m.heldRows = append(m.heldRows, row)
			}
			q.rememberLock(keyID{m.Scope, row})
		}
	}
	return err
}

func (q *queues[T]) rememberLock(id keyID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if _, known := q.locked[id]; !known && q.Lock != nil {
		now := time.Now()
		maps.DeleteFunc(q.locked, func(_ keyID, row lockedRow) bool { return now.Sub(row.nextTry) > forgetLockAfter })
		q.locked[id] = lockedRow{since: now, nextTry: now}
	}
}

// waitOutsideGroups reports whether m must join no group yet, because it needs a row that is still locked.
// If so, the error is that of m's try: a replay needs no row, and is answered.
func (q *queues[T]) waitOutsideGroups(ctx context.Context, m *member[T]) (waits bool, err error) {
	if !slices.ContainsFunc(q.rowsToCheck(m), func(row string) bool { return q.isLocked(ctx, m, row) }) {
		return false, nil
	}
	if m.verdict != held && !m.essential {
		if err := q.engine.lookUpAlone(ctx, m.request, false); err != nil || m.verdict != undecided {
			return true, cmp.Or(err, m.verdict.err())
		}
	}
	m.verdict = held
	return true, errRowLocked
}

// rowsToCheck returns the rows that m is known to need. It calls Rows once, and not before some row is remembered.
func (q *queues[T]) rowsToCheck(m *member[T]) []string {
	q.mu.Lock()
	anyLocked := len(q.locked) > 0
	q.mu.Unlock()
	if anyLocked && m.rows == nil && q.Rows != nil {
		m.rows = q.Rows(m.item)
	}
	return slices.Concat(m.heldRows, m.rows)
}

// isLocked answers from memory, unless it is time to try the row again. The longer that has been locked,
// the less often it is tried. The try waits as a group would, so a row that is only busy is found to be free.
func (q *queues[T]) isLocked(ctx context.Context, m *member[T], name string) bool {
	id, now := keyID{m.Scope, name}, time.Now()
	q.mu.Lock()
	row, known := q.locked[id]
	due := known && !now.Before(row.nextTry)
	if due {
		q.locked[id] = lockedRow{row.since, now.Add(min(briefLockTimeout+now.Sub(row.since)/4, maxPause))}
	}
	q.mu.Unlock()
	if !due {
		return known
	}
	err := q.engine.transact(ctx, job{scope: m.Scope, group: m.Endpoint, essential: m.essential}, func(ctx context.Context, tx *Tx) error {
		return q.Lock(ctx, tx, m.Scope, name)
	})
	if isConflict(err) {
		return true
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.locked, id) // after any other error too, which the group will then meet and report
	return false
}

package idempotency

import (
	"errors"
	"time"

	"github.com/sekali/sekali/db/idempotency/admission"
)

const (
	// isolateFor is how long a scope has a queue of its own after its group has failed.
	isolateFor = 5 * time.Second
	// checkLocksFor is how long a scope's groups call [Grouping.Held] first after one has met a lock.
	checkLocksFor = time.Second
)

// errGroupFailed sends each member on to a smaller group, so that only the one at fault fails.
var errGroupFailed = errors.New("idempotency: the group failed")

// trouble is when a scope's group last failed or left a member out, and when one last met a lock.
type trouble struct{ at, metLockAt time.Time }

func (t trouble) metLockLately() bool { return time.Since(t.metLockAt) < checkLocksFor }

func (q *queues[T]) noteTrouble(scope string, metLock bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := q.troubled[scope]
	if t.at = time.Now(); metLock {
		t.metLockAt = t.at
	}
	q.troubled[scope] = t
}

// mayShare reports whether m may join the queue of all scopes, and forgets trouble that is over. q.mu must be held.
func (q *queues[T]) mayShare(m *member[T]) bool {
	if time.Since(q.troubled[m.Scope].at) <= isolateFor {
		return false
	}
	delete(q.troubled, m.Scope)
	return q.AcrossScopes && !m.ownScope
}

// noteOutcome notes how a group ended, and returns the error that its members get. scope is empty if
// they have several.
func (q *queues[T]) noteOutcome(scope string, checkedLocks bool, err error) error {
	switch {
	case err == nil || errors.Is(err, ErrOutcomeUnknown) || errors.Is(err, admission.ErrOverloaded): // a smaller group would not help
		return err
	case scope == "":
		return errGroupFailed
	case isConflict(err) && q.Held != nil && !checkedLocks: // the members come back, and the held ones are then left out
		q.noteTrouble(scope, true)
		return err
	default:
		q.noteTrouble(scope, false)
		return errGroupFailed
	}
}

// isolateMajority follows a slow group. A scope that had over half of it keeps the others waiting, and gains
// little from sharing.
func (q *queues[T]) isolateMajority(members []*member[T]) {
	counts := map[string]int{}
	for _, m := range members {
		if counts[m.Scope]++; counts[m.Scope] == len(members)/2+1 {
			q.noteTrouble(m.Scope, false)
		}
	}
}

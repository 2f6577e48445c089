package payment

import (
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/internal/grouping"
)

// newGroup says which intents of one kind may share each of their two transactions.
func (s *Service) newGroup(external *idempotency.External) *idempotency.ExternalGroup[*draft, reply] {
	group := idempotency.NewExternalGroup(external, s.create, s.report)
	group.Starts = grouping.ByAccounts(s.AcrossTenants, func(d *draft) uuid.UUIDs { return append(uuid.UUIDs{d.links.account}, d.links.splitAccounts...) })
	group.Starts.Exclusive = func(d *draft) []string { return d.links.exclusive() }
	group.Reports = grouping.ByAccounts(s.AcrossTenants, func(r idempotency.Reported[reply]) uuid.UUIDs {
		if !r.Value.result.Found() { // it moves no money
			return nil
		}
		return uuid.UUIDs{r.Value.accountID}
	})
	return group
}

// idList names some rows. Queries that take one have parameters with these fields.
//
//nolint:revive // sqlc chooses these names
type idList struct {
	TenantIds []string
	Ids       []uuid.UUID
	TenantID  string // is empty if they have several
}

func listIDs(refs []Ref) idList {
	list := idList{TenantID: refs[0].Tenant}
	for _, ref := range refs {
		list.TenantIds, list.Ids = append(list.TenantIds, ref.Tenant), append(list.Ids, ref.ID)
		if ref.Tenant != list.TenantID {
			list.TenantID = ""
		}
	}
	return list
}

func mapAll[T, R any](list []T, fn func(T) R) []R {
	results := make([]R, len(list))
	for i, element := range list {
		results[i] = fn(element)
	}
	return results
}

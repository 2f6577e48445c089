package payment

import (
	"context"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
)

// newGroup says which intents of one kind may share each of their two transactions.
func (s *Service) newGroup(external *idempotency.External) *idempotency.ExternalGroup[*draft, *reply] {
	group := idempotency.NewExternalGroup(external, s.create, s.report)
	group.Starts = idempotency.Grouping[*draft]{
		AcrossScopes: s.AcrossTenants,
		Exclusive:    func(d *draft) []string { return d.links.exclusive() },
		Rows:         func(d *draft) []string { return d.links.accounts(d.Source).Strings() },
		ReadAhead: func(ctx context.Context, tx *idempotency.Tx, drafts []*draft) error {
			return describeDrafts(ctx, paydb.New(tx), drafts)
		},
	}
	group.Reports = idempotency.Grouping[idempotency.Reported[*reply]]{
		AcrossScopes: s.AcrossTenants,
		Rows: func(r idempotency.Reported[*reply]) []string {
			return links{account: r.Value.accountID, currency: string(r.Value.request.Currency)}.accounts(r.Value.Source).Strings()
		},
		ReadAhead: lockReplied,
	}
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

package check

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

var (
	//go:embed rows.sql
	rowsQueries string
	//go:embed stuck.sql
	stuckQuery string
)

// books are what the database and the provider hold at the end.
type books struct {
	rows     []*row
	byID     map[id]*row
	children map[id][]*row         // the rows that have it as their Parent, but not a hold
	feeds    map[string][]id       // each tenant's events, by position
	moved    map[string][]Movement // at the provider, by the kind of row that should match
}

// row is anything that an intent or the provider makes. rows.sql says what each field holds for each kind.
type row struct {
	Kind, Tenant string
	// Key is that of the intent that made it. It is empty if no client named it.
	Key                                   string
	ID, Parent, Account, Other            id
	Amount, LiableAmount, Owed            int64
	Status, Detail, Reference, ProviderID string
	SplitAccountIDs, ShortfallAccountIDs  []id
	SplitAmounts, ShortfallAmounts        []int64
	EventTypes                            []string

	maker   *Intent // is set by checkRows
	updates int     // counts an account's freezes and unfreezes, and is set by checkFreezes
}

func (r *row) String() string {
	return fmt.Sprintf("%s's %s %s", r.Tenant, r.Kind, cmp.Or(r.Key, r.ProviderID, string(r.ID)))
}

// id is the part of an API id that follows its prefix.
type id string

// ScanUUID encodes a UUID as the API does. NULL is the empty id.
func (i *id) ScanUUID(uuid pgtype.UUID) error {
	if uuid.Valid {
		*i = id(crockford.EncodeToString(uuid.Bytes[:]))
	}
	return nil
}

var crockford = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

func idOf(prefixed string) id { return id(prefixed[strings.LastIndex(prefixed, "_")+1:]) }

// minor returns an amount of rupiah in hundredths. The harness sends only whole ones.
func minor(amount json.Number) int64 {
	whole, _ := strconv.ParseInt(strings.TrimSuffix(string(amount), ".00"), 10, 64)
	return 100 * whole
}

func (c Checker) readBooks(ctx context.Context) (b *books, err error) {
	b = &books{byID: map[id]*row{}, children: map[id][]*row{}, feeds: map[string][]id{}, moved: map[string][]Movement{}}
	for sql := range strings.SplitSeq(rowsQueries, ";") {
		rows, err := query(ctx, c.DatabaseURL, sql, pgx.RowToAddrOfStructByNameLax[row])
		if err != nil {
			return nil, err
		}
		b.add(rows...)
	}
	for kind, list := range map[string]string{"payment": "charges", "refund": "refunds", "payout": "payouts"} {
		if b.moved[kind], err = c.Moved(ctx, list); err != nil {
			return nil, err
		}
	}
	events, err := query(ctx, c.DatabaseURL, "SELECT tenant_id, id FROM payments.events ORDER BY position", pgx.RowToStructByPos[struct {
		Tenant string
		ID     id
	}])
	for _, e := range events {
		b.feeds[e.Tenant] = append(b.feeds[e.Tenant], e.ID)
	}
	return b, err
}

func (b *books) add(rows ...*row) {
	b.rows = append(b.rows, rows...)
	for _, r := range rows {
		if r.ID != "" {
			b.byID[r.ID] = r
		}
		if r.Parent != "" && r.Kind != "hold" {
			b.children[r.Parent] = append(b.children[r.Parent], r)
		}
	}
}

// find returns an empty row if none has the id.
func (b *books) find(i id) *row {
	if r, found := b.byID[i]; found {
		return r
	}
	return &row{}
}

// added returns what an order's later items come to, and their number.
func (b *books) added(order id) (total int64, items int) {
	for _, r := range b.children[order] {
		if r.Kind == "item" {
			total, items = total+r.Amount, items+1
		}
	}
	return total, items
}

// Unfinished is something that the service, or its operator, has yet to deal with.
type Unfinished struct{ Kind, ID, State string }

// Stuck returns what is unfinished.
func (c Checker) Stuck(ctx context.Context) (stuck []Unfinished, err error) {
	rows, err := query(ctx, c.DatabaseURL, stuckQuery, pgx.RowToStructByPos[struct {
		Kind, Name string
		ID         id
		State      string
	}])
	for _, r := range rows {
		stuck = append(stuck, Unfinished{r.Kind, r.Name + string(r.ID), r.State})
	}
	return stuck, err
}

// Settled reports whether as much has been posted as the provider has adjusted, and nothing is unfinished.
func (c Checker) Settled(ctx context.Context) (bool, error) {
	const sql = "SELECT (SELECT count(*) FROM payments.adjustments) + (SELECT count(*) FROM payments.refunds WHERE made_at_provider)"
	posted, postedErr := query(ctx, c.DatabaseURL, sql, pgx.RowTo[int])
	stuck, err := c.Stuck(ctx)
	c.History.mu.Lock()
	defer c.History.mu.Unlock()
	return len(posted) == 1 && posted[0] >= len(c.History.adjustments) && len(stuck) == 0, errors.Join(postedErr, err)
}

func query[T any](ctx context.Context, url, sql string, scan pgx.RowToFunc[T]) ([]T, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, sql) // CollectRows returns its error
	return pgx.CollectRows(rows, scan)
}

// Movement is one time that the provider moved money.
type Movement struct {
	Reference string
	Amount    json.Number
}

// Moved returns the provider's "charges", "refunds" or "payouts".
func (c Checker) Moved(ctx context.Context, list string) ([]Movement, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.ProviderURL+"/"+list, nil)
	if err != nil {
		return nil, err
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	var page struct{ Data []Movement }
	err = json.NewDecoder(res.Body).Decode(&page)
	return page.Data, err
}

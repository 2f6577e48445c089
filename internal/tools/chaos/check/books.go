package check

import (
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
)

var (
	//go:embed rows.sql
	rowsQuery string
	//go:embed stuck.sql
	stuckQuery string
)

// books are what the database and the provider hold at the end.
type books struct {
	rows      []row
	byID      map[string]row
	added     map[id]int64          // to each order, by its later items
	additions map[id]int            // counts those items
	maker     map[id]*Intent        // filled in by checkRows
	moved     map[string][]Movement // at the provider, by the kind of row that should match
}

// row is anything that an intent makes. rows.sql says what each field holds for each kind.
type row struct {
	Kind, Tenant, Key string
	ID, Parent, Other id
	Amount            int64
	Status, Reference string
}

func (r row) String() string { return fmt.Sprintf("%s's %s %s of %s", r.Tenant, r.Kind, r.ID, r.Key) }

// id is the part of an API id that follows its prefix.
type id string

// ScanBytes encodes a UUID's bytes as the API does.
func (i *id) ScanBytes(uuid []byte) error {
	*i = id(crockford.EncodeToString(uuid))
	return nil
}

var crockford = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

func idOf(prefixed string) id {
	_, rest, _ := strings.Cut(prefixed, "_")
	return id(rest)
}

// minor returns an amount of rupiah in hundredths. The harness sends only whole ones.
func minor(amount json.Number) int64 {
	whole, _ := strconv.ParseInt(strings.TrimSuffix(string(amount), ".00"), 10, 64)
	return 100 * whole
}

func (c Checker) readBooks(ctx context.Context) (*books, error) {
	rows, rowsErr := query[row](ctx, c.DatabaseURL, rowsQuery)
	charges, chargesErr := c.Moved(ctx, "charges")
	refunds, refundsErr := c.Moved(ctx, "refunds")
	b := &books{
		rows: rows, byID: map[string]row{}, added: map[id]int64{}, additions: map[id]int{},
		maker: map[id]*Intent{}, moved: map[string][]Movement{"payment": charges, "refund": refunds},
	}
	for _, r := range rows {
		b.byID[r.Kind+string(r.ID)] = r
		if r.Kind == "item" {
			b.added[r.ID] += r.Amount
			b.additions[r.ID]++
		}
	}
	return b, errors.Join(rowsErr, chargesErr, refundsErr)
}

func (b *books) find(kind string, i id) row { return b.byID[kind+string(i)] }

// Unfinished is something that the service, or its operator, has yet to deal with.
type Unfinished struct{ Kind, ID, State string }

// Stuck returns what is unfinished.
func (c Checker) Stuck(ctx context.Context) (stuck []Unfinished, err error) {
	rows, err := query[struct {
		Kind, Name string
		ID         id
		State      string
	}](ctx, c.DatabaseURL, stuckQuery)
	for _, r := range rows {
		stuck = append(stuck, Unfinished{r.Kind, r.Name + string(r.ID), r.State})
	}
	return stuck, err
}

func query[T any](ctx context.Context, url, sql string) ([]T, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, sql) // CollectRows returns its error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// Movement is one time that the provider moved money.
type Movement struct {
	Reference string
	Amount    json.Number
}

// Moved returns the provider's "charges" or "refunds".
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

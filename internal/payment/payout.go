package payment

import (
	"context"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

// PayoutParams is what a client asks for in a payout.
type PayoutParams struct {
	AccountID   uuid.UUID
	Amount      int64
	Currency    money.Currency
	Destination provider.Destination
	Reference   *string
	Metadata    map[string]string
}

// PayOut sends an account's money to a bank account or a wallet, once for req's key.
func (s *Service) PayOut(ctx context.Context, req idempotency.Request, params PayoutParams) (idempotency.Result, error) {
	return s.run(ctx, paydb.SourcePayout, req, params)
}

func (p PayoutParams) links() links {
	return links{account: p.AccountID, reference: p.Reference, currency: string(p.Currency)}
}

// digestParts begins with the destination alone. That part outlives the account's number, and so
// create_payouts compares it to tell whether a duplicate reference matches.
func (p PayoutParams) digestParts(known paydb.DescribeDraftsRow) digestParts {
	return digestParts{
		{p.Destination.Channel, p.Destination.AccountNumber, p.Destination.HolderName},
		withOptions(nil, p.Reference, p.Metadata, strconv.FormatInt(p.Amount, 10), string(p.Currency), known.AccountName, known.AccountReference),
		keyPart(known.AccountKeyHash),
	}
}

func (p PayoutParams) encode(d *draft) (jsontext.Value, error) {
	return json.Marshal(struct {
		commonColumns
		AccountID     uuid.UUID      `json:"account_id"`
		Amount        int64          `json:"amount"`
		Currency      money.Currency `json:"currency"`
		Channel       string         `json:"channel"`
		AccountNumber string         `json:"account_number"`
		HolderName    string         `json:"holder_name"`
	}{d.columns(p.Metadata), p.AccountID, p.Amount, p.Currency, p.Destination.Channel, p.Destination.AccountNumber, p.Destination.HolderName})
}

func (p PayoutParams) explain(err error) error {
	return wire.Explain(err, wire.Field{Name: "account_id", ID: p.AccountID})
}

// row has only what the first attempt needs.
func (p PayoutParams) row(d *draft) kind {
	return &payoutRow{paydb.Payout{
		TenantID: d.Tenant, ID: d.ID, AccountID: p.AccountID, Amount: p.Amount, Currency: string(p.Currency),
		Channel: p.Destination.Channel, AccountNumber: p.Destination.AccountNumber, HolderName: p.Destination.HolderName,
		Status: paydb.StatusProcessing, Provider: d.provider, ProviderReference: d.reference, Digest: string(d.digest), CreatedAt: d.known.Now,
	}}
}

func insertPayouts(ctx context.Context, q *paydb.Queries, tenant, drafts string) (string, error) {
	return q.CreatePayouts(ctx, paydb.CreatePayoutsParams{TenantID: tenant, Requests: drafts})
}

// payoutRow is the [kind] that sends money to a bank account or a wallet.
type payoutRow struct{ paydb.Payout }

func lockPayouts(ctx context.Context, q *paydb.Queries, list idList) (rows []kind, now time.Time, err error) {
	locked, err := q.LockPayouts(ctx, paydb.LockPayoutsParams(list))
	for _, l := range locked {
		rows, now = append(rows, &payoutRow{l.Payout}), l.Now
	}
	return rows, now, err
}

func (p *payoutRow) set(s state) {
	p.Status, p.Reason, p.Message, p.ProviderID = s.status, s.reason, s.message, s.providerID
	p.CheckAt, p.Deadline, p.SucceededAt = s.checkAt, s.deadline, s.succeededAt
}

func (p *payoutRow) describe() description {
	return description{
		Ref:      Ref{paydb.SourcePayout, p.TenantID, p.ID},
		state:    state{p.Status, p.Reason, p.Message, p.ProviderID, nil, p.CheckAt, p.Deadline, p.SucceededAt},
		provider: p.Provider, accountID: p.AccountID,
		request: provider.Request{
			Kind: provider.Payout, Reference: p.ProviderReference, Digest: provider.Digest(p.Digest), ID: p.ProviderID, CreatedAt: p.CreatedAt,
			Amount: p.Amount, Currency: money.Currency(p.Currency),
			Destination: provider.Destination{Channel: p.Channel, AccountNumber: p.AccountNumber, HolderName: p.HolderName},
		},
	}
}

func (p *payoutRow) answer() (idempotency.Answer, error) { return wire.ShowPayout(p.Payout).Answer() }

func (p *payoutRow) schedule(ctx context.Context, q *paydb.Queries, checkAt *time.Time) error {
	return q.SchedulePayoutCheck(ctx, paydb.SchedulePayoutCheckParams{TenantID: p.TenantID, ID: p.ID, CheckAt: checkAt})
}

func (p *payoutRow) renumber(ctx context.Context, q *paydb.Queries, n number) error {
	return q.RenumberPayout(ctx, paydb.RenumberPayoutParams{TenantID: p.TenantID, ID: p.ID, KeySequence: n.sequence, ProviderReference: n.reference})
}

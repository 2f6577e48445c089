package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// plant is a violation that the harness causes after a clean run, to see that the checker can find it.
type plant struct {
	name string
	do   planter
	// The checker must report it under rule, in these words. The subject takes the place of %s.
	rule   check.Rule
	report string
}

// planter causes a violation, and returns the name of what it damaged.
type planter func(context.Context, *rig) (subject string, err error)

// plants are checked together, so no two may damage the same row.
var plants = []plant{
	{"an answer that changed", inventReplies(check.Reply{Status: 201, Body: "one"}, check.Reply{Status: 201, Body: "another", Replayed: true}),
		check.Changed, "hold %s got 201 one and then 201 another"},
	{"a request that ran twice", inventReplies(check.Reply{Status: 201}, check.Reply{Status: 201}),
		check.Twice, "hold %s had 2 answers that were not replays"},
	{"a late retry that was not replayed", inventReplies(check.Reply{Status: 201}, check.Reply{Status: 400}),
		check.Wrong, "hold %s got 400"},
	{"a request that was never answered", inventReplies(check.Reply{Status: 503}),
		check.Stuck, "hold %s never had a final answer"},

	{"a transfer lost", remove("transfers", "reference IS NOT NULL", key),
		check.Lost, "transfer %s was answered, and has no row"},
	{"a wrong balance", update("accounts", "NOT clearing", "balance = balance + 1", key),
		check.Wrong, "account %s holds"},
	{"half of a transaction", removeTransfer("transactions", "NOT is_reversal AND metadata ? 'key'", "id"),
		check.Wrong, "transaction %s made another row"},
	{"a reversal that moved too little", removeTransfer("transactions", "reversed_transaction_id IS NOT NULL", "id"),
		check.Wrong, "reversal %s made another row"},
	{"a transfer reversed twice", repeat("transactions", "reversed_transfer_id IS NOT NULL", "transfer_ids, reversed_transfer_id", "tenant_id"),
		check.Twice, "a transfer of %s was reversed 2 times"},

	{"a hold placed twice", repeat("holds", "amount_captured = amount", "from_account_id, to_account_id, amount, currency, metadata", key),
		check.Twice, "hold %s made 2 rows"},
	{"a capture that moved too little", removeTransfer("holds", "amount_captured BETWEEN 1 AND amount - 1", "transaction_id"),
		check.Wrong, "hold %s was captured as"},
	{"a void lost", update("holds", "status = 'voided' AND expires_at IS NULL", "status = 'expired'", key),
		check.Lost, "hold %s is not voided"},
	{"a hold voided by no client", update("holds", "status = 'expired' AND expires_at IS NOT NULL", "status = 'voided'", key),
		check.Unexpected, "hold %s is voided, and no client was told so"},

	{"a charge made twice", repeatAtProvider("payments", "/charges", `"payment_method":"pm_ok"`),
		check.Twice, "payment %s moved money 2 times"},
	{"a payout made twice", repeatAtProvider("payouts", "/payouts", `"destination":{"account_number":"pm_ok"}`),
		check.Twice, "payout %s moved money 2 times"},
	{"a split that got too much", update("payments", "split_amounts <> '{}' AND order_id IS NOT NULL", "split_amounts[1] = split_amounts[1] + 1", key),
		check.Wrong, "payment %s made another row"},
	{"a cancel lost", update("payments", "reason = 'cancelled'", "reason = 'declined'", key),
		check.Lost, "payment %s is not cancelled"},

	// These rows are not deleted, since reconciliation could post them again before the check.
	{"a dispute taken twice over", update("adjustments", "kind = 'dispute' AND liable_amount = 0", "amount = 2 * amount", "provider_id"),
		check.Wrong, "the dispute %s was for"},
	{"a payout returned twice over", update("adjustments", "kind = 'payout_returned'", "amount = 2 * amount", "provider_id"),
		check.Wrong, "the payout_returned %s was for"},
	{"a dispute that was missed", missDispute,
		check.Lost, "the dispute %s was never posted"},
	{"a provider's refund of another amount", update("refunds", "made_at_provider", "amount = amount + 1", "provider_id"),
		check.Wrong, "the provider_refund %s was for"},

	{"a debt that is too large", update("accounts", "owed > 0", "owed = owed + 1", key),
		check.Wrong, "account %s owes"},
	{"a debt put on the escrow", update("adjustments", "kind = 'dispute' AND liable_amount > 0", "shortfall_account_ids = ARRAY[account_id]", "provider_id"),
		check.Wrong, "the dispute %s was for"},
	{"a transfer from a frozen account", takeFromFrozen("transfer"),
		check.Unexpected, "transfer %s took money from"},
	{"a transaction from a frozen account", takeFromFrozen("transaction"),
		check.Unexpected, "transaction %s took money from"},
	{"a hold from a frozen account", takeFromFrozen("hold"),
		check.Unexpected, "hold %s took money from"},
	{"a capture from a frozen account", takeFromFrozen("capture"),
		check.Unexpected, "capture %s took money from"},
	{"a refusal with no freeze", sending(refuseWithoutFreeze),
		check.Wrong, "transfer %s was refused for an account that was not frozen"},

	{"a premium paid twice through SQL", statement("INSERT INTO premiums SELECT * FROM premiums WHERE kind = 'sql_premium' LIMIT 1 RETURNING %s", premiumKey),
		check.Twice, "sql_premium %s made 2 rows"},
	{"a premium lost through idemsql", statement("DELETE FROM premiums WHERE id = (SELECT min(id) FROM premiums WHERE kind = 'idemsql_premium') RETURNING %s", premiumKey),
		check.Lost, "idemsql_premium %s was answered, and has no row"},
	{"a key that ran through both ways", sending(runBothWays),
		check.Twice, "premium %s ran through both ways"},
	{"an effect after its key was cancelled", sending(runAfterCancel),
		check.Unexpected, "order %s had its key cancelled, and has a row"},
	{"a cancel that was shown another answer", sending(cancelToAnotherAnswer),
		check.Wrong, "order %s disagrees with the cancel of its key"},

	{"an endpoint that missed events", update("webhook_endpoints", "operator_url IS NULL", "event_types = '{*}'", key),
		check.Lost, "webhook_endpoint %s was not sent all of its events"},
	{"an event delivered past a filter", deliverPastFilter,
		check.Wrong, "%s was badly signed, or not for the endpoint"},

	{"an event missed by the feed", sending(missEvent),
		check.Lost, "transfer %s has no transfer.created in the feed"},
	{"an event repeated by the feed", repeatEvent,
		check.Twice, "feed repeated %s"},
	{"an event invented by the feed", inventEvent("transfer.created"),
		check.Unexpected, "feed had, for no change, %s of invented"},
	{"an event before its resource's first", inventEvent("hold.voided"),
		check.Wrong, "feed is out of order: %s"},
	{"an event that changed its place", update("events", "tenant_id = 'shop1' AND position = 1", "position = 1000000000", "tenant_id"),
		check.Changed, "%s's feed had another event 1 than the database"},
}

// checkTheChecker causes every plant, and fails unless the checker reports each one.
func (r *rig) checkTheChecker(ctx context.Context, checker check.Checker) error {
	reports := make([]string, len(plants))
	for i, p := range plants {
		subject, err := p.do(ctx, r)
		if err != nil {
			return fmt.Errorf("plant %s: %w", p.name, err)
		}
		reports[i] = fmt.Sprintf(p.report, subject)
	}
	violations, err := checker.Check(ctx)
	if err != nil {
		return err
	}
	for i, p := range plants {
		if slices.ContainsFunc(violations, func(v check.Violation) bool { return v.Rule == p.rule && strings.Contains(v.Detail, reports[i]) }) {
			fmt.Printf("Planted %s, and the checker said %q.\n", p.name, reports[i])
		} else {
			err = errors.Join(err, fmt.Errorf("the checker missed %s: it should have said %q", p.name, reports[i]))
		}
	}
	return err
}

// These are the SQL for the key of the intent that made a row.
const (
	key        = "metadata ->> 'key'"
	premiumKey = "request -> 'metadata' ->> 'key'"
)

// oldest returns a condition that picks the oldest of a table's rows that meet another.
func oldest(table, condition string) string {
	return fmt.Sprintf("(tenant_id, id) = (SELECT tenant_id, id FROM payments.%s WHERE %s ORDER BY id LIMIT 1)", table, condition)
}

func update(table, condition, change, subject string) planter {
	return statement("UPDATE payments.%s SET %s WHERE %s RETURNING %s", table, change, oldest(table, condition), subject)
}

func remove(table, condition, subject string) planter {
	return statement("DELETE FROM payments.%s WHERE %s RETURNING %s", table, oldest(table, condition), subject)
}

// repeat copies some columns of a row into a new one.
func repeat(table, condition, columns, subject string) planter {
	return statement("INSERT INTO payments.%[1]s (tenant_id, id, %[2]s) SELECT tenant_id, 'eeeeeeee-eeee-eeee-eeee-eeeeeeeeeeee', %[2]s FROM payments.%[1]s WHERE %[3]s RETURNING %[4]s",
		table, columns, oldest(table, condition), subject)
}

// removeTransfer deletes the first transfer of the transaction whose id a row has in a column.
func removeTransfer(table, condition, column string) planter {
	return statement(`
		WITH whole AS (SELECT tenant_id, %s AS id, %s AS key FROM payments.%s WHERE %s),
		     part AS (SELECT tenant_id, t.transfer_ids[1] AS id, key FROM whole JOIN payments.transactions t USING (tenant_id, id))
		DELETE FROM payments.transfers t USING part WHERE t.tenant_id = part.tenant_id AND t.id = part.id RETURNING part.key`,
		column, key, table, oldest(table, condition))
}

// statement runs SQL that returns the subject.
func statement(format string, parts ...any) planter {
	return func(ctx context.Context, r *rig) (subject string, err error) {
		err = r.scanRow(ctx, fmt.Sprintf(format, parts...), &subject)
		return subject, err
	}
}

func (r *rig) scanRow(ctx context.Context, sql string, columns ...any) error {
	conn, err := pgx.Connect(ctx, r.postgres.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err = conn.QueryRow(ctx, sql).Scan(columns...); errors.Is(err, pgx.ErrNoRows) {
		return errors.New("the run was too short to make anything of this kind")
	}
	return err
}

// repeatAtProvider has the sandbox move money again under the reference of a row that succeeded.
func repeatAtProvider(table, path, members string) planter {
	return func(ctx context.Context, r *rig) (subject string, err error) {
		var reference string
		err = r.scanRow(ctx, "SELECT "+key+", provider_reference FROM payments."+table+" WHERE status = 'succeeded' LIMIT 1", &subject, &reference)
		if err == nil {
			err = r.moveAtProvider(ctx, path, reference, members)
		}
		return subject, err
	}
}

func (r *rig) moveAtProvider(ctx context.Context, path, reference, members string) error {
	_, err := r.askSandbox(ctx, path, fmt.Sprintf(`{"reference":%q,"amount":"1000","currency":"IDR",%s}`, reference, members))
	return err
}

// inventReplies records a hold that has expired, with the replies that it got one after another.
func inventReplies(replies ...check.Reply) planter {
	return func(_ context.Context, r *rig) (string, error) {
		at := time.Now()
		in := &check.Intent{Tenant: r.tenants[0].name, Method: http.MethodPost, Path: "/v1/holds", Key: fmt.Sprint("invented-", r.history.Len()), Expires: at}
		r.history.Add(in)
		for _, reply := range replies {
			at = at.Add(time.Second)
			reply.Sent, reply.Received = at, at
			in.Record(reply)
		}
		return in.Key, nil
	}
}

func missDispute(_ context.Context, r *rig) (string, error) {
	missed := check.Adjustment{Kind: "dispute", ProviderID: "sb_missed", Amount: -1000}
	r.history.Adjust(missed)
	return missed.ProviderID, nil
}

// deliverPastFilter delivers an account's event to an endpoint that has one of the filters, which take none.
func deliverPastFilter(ctx context.Context, r *rig) (string, error) {
	d := check.Delivery{Event: check.Event{ID: "evt_unwanted", Type: "account.created"}, Signed: true}
	err := r.scanRow(ctx, "SELECT tenant_id, "+key+" FROM payments.webhook_endpoints WHERE operator_url IS NULL AND event_types <> '{*}' LIMIT 1", &d.Tenant, &d.Endpoint)
	r.history.Deliver(d)
	return d.Event.ID, err
}

// missEvent makes a transfer now that the followers have stopped.
func missEvent(s *shopper) string {
	in := s.create("/v1/transfers", move(s.tenant.accounts, 1000))
	s.send(in)
	return in.Key
}

func repeatEvent(ctx context.Context, r *rig) (string, error) {
	t := r.tenants[0]
	events, _, err := r.readFeed(ctx, t, "", 0)
	if len(events) == 0 {
		return "", cmp.Or(err, errors.New("the feed is empty"))
	}
	r.history.Follow(t.name, events[0])
	return events[0].ID, err
}

// inventEvent has a follower read an event about a resource that does not exist.
func inventEvent(eventType string) planter {
	return func(_ context.Context, r *rig) (string, error) {
		r.history.Follow(r.tenants[0].name, check.ParseEvent(fmt.Appendf(nil, `{"id":%q,"type":%[1]q,"data":{"id":"invented %[1]s"}}`, eventType)))
		return eventType, nil
	}
}

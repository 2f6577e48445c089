package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// plant is a violation that the harness causes after a clean run, to see that the checker can find it.
type plant struct {
	name string
	// do causes it, and returns the name of what it damaged.
	do func(context.Context, *rig) (subject string, err error)
	// The checker must report it under rule, with report and the subject in place of its %s.
	rule   check.Rule
	report string
}

var plants = []plant{
	{"a charge made twice", repeatAtProvider("charges", "payments", `"payment_method":"pm_ok"`), check.Twice, "payment %s moved money 2 times"},
	{"a payout made twice", repeatAtProvider("payouts", "payouts", `"destination":{"account_number":"pm_ok"}`), check.Twice, "payout %s moved money 2 times"},
	{"a transfer lost", damage("DELETE FROM", "transfers", "", "transaction_id IS NULL AND reference IS NOT NULL"), check.Lost, "transfer %s was answered, and has no row"},
	{"half of a transaction", dropPart("transactions", "id", "NOT is_reversal"), check.Wrong, "transaction %s made another row"},
	{"a reversal that moved too little", dropPart("transactions", "id", "is_reversal"), check.Wrong, "reversal %s made another row"},
	{"a capture that moved too little", dropPart("holds", "transaction_id", "amount_captured BETWEEN 1 AND amount - 1"), check.Wrong, "hold %s was captured as"},
	{"a void lost", damage("UPDATE", "holds", "SET status = 'expired'", "status = 'voided'"), check.Lost, "hold %s is not voided"},
	{"a hold that never expired", damage("UPDATE", "holds", "SET status = 'voided'", "status = 'expired' AND expires_at IS NOT NULL"), check.Unexpected, "hold %s is voided, and no client"},
	{"a split that got too much", damage("UPDATE", "payments", "SET split_amounts[1] = split_amounts[1] + 1", "split_amounts <> '{}' AND order_id IS NOT NULL"), check.Wrong, "payment %s made another row"},
	{"a cancel lost", damage("UPDATE", "payments", "SET reason = 'declined'", "reason = 'cancelled'"), check.Lost, "payment %s is not cancelled"},
	{"a dispute lost", dropAdjustment("dispute"), check.Lost, "the dispute %s was never posted"},
	{"a payout's return lost", dropAdjustment("payout_returned"), check.Lost, "the payout_returned %s was never posted"},
	{"a provider's refund of another amount", statement(`UPDATE payments.refunds SET amount = amount + 1 WHERE ` + oneOf("refunds", "made_at_provider") + ` RETURNING provider_id`),
		check.Wrong, "the provider_refund %s was for"},
	{"a wrong balance", damage("UPDATE", "accounts", "SET balance = balance + 1", "NOT clearing"), check.Wrong, "account %s holds"},
	{"an endpoint that missed events", damage("UPDATE", "webhook_endpoints", "SET event_types = '{*}'", "true"), check.Lost, "webhook_endpoint %s was not sent all"},
	{"an event delivered past a filter", deliverPastFilter, check.Wrong, "%s was badly signed, or not for the endpoint"},
	{"an event missed by the feed", missEvent, check.Lost, "transfer %s has no transfer.created in the feed"},
	{"an event repeated by the feed", repeatEvent, check.Twice, "feed repeated %s"},
	{"an event invented by the feed", inventEvent, check.Unexpected, "transfer.created of %s for no change"},
	{"a feed out of order", statement(`UPDATE payments.events SET position = 1000000000 WHERE tenant_id = 'shop1' AND position = 1 RETURNING tenant_id`),
		check.Changed, "%s's feed had"},
}

// checkTheChecker causes every plant, and fails unless the checker reports each one.
func (r *rig) checkTheChecker(ctx context.Context, checker check.Checker) error {
	subjects := make([]string, len(plants))
	for i, p := range plants {
		var err error
		if subjects[i], err = p.do(ctx, r); err != nil {
			return fmt.Errorf("plant %s: %w", p.name, err)
		}
	}
	violations, err := checker.Check(ctx)
	for i, p := range plants {
		report := fmt.Sprintf(p.report, subjects[i])
		if !slices.ContainsFunc(violations, func(v check.Violation) bool { return v.Rule == p.rule && strings.Contains(v.Detail, report) }) {
			err = errors.Join(err, fmt.Errorf("the checker missed %s: it should have said %q", p.name, report))
		} else {
			fmt.Printf("Planted %s, and the checker said: %s: ... %s ...\n", p.name, p.rule, report)
		}
	}
	return err
}

type planter = func(context.Context, *rig) (string, error)

// statement runs SQL that returns the subject.
func statement(sql string) planter {
	return func(ctx context.Context, r *rig) (subject string, err error) {
		conn, err := pgx.Connect(ctx, r.postgres.URL)
		if err != nil {
			return "", err
		}
		defer conn.Close(ctx)
		if err = conn.QueryRow(ctx, sql).Scan(&subject); errors.Is(err, pgx.ErrNoRows) {
			err = errors.New("the run made nothing of this kind")
		}
		return subject, err
	}
}

// oneOf returns a condition that picks the oldest row of a table that meets another.
func oneOf(table, condition string) string {
	return fmt.Sprintf("(tenant_id, id) = (SELECT tenant_id, id FROM payments.%s WHERE %s ORDER BY id LIMIT 1)", table, condition)
}

// damage updates or deletes a row that an intent made.
func damage(verb, table, change, condition string) planter {
	return statement(fmt.Sprintf("%s payments.%s %s WHERE %s RETURNING metadata ->> 'key'", verb, table, change, oneOf(table, "metadata ? 'key' AND "+condition)))
}

// dropPart deletes one transfer of the transaction that a row names in column.
func dropPart(table, column, condition string) planter {
	return statement(fmt.Sprintf(`
		WITH whole AS (SELECT tenant_id, %s AS id, metadata ->> 'key' AS key FROM payments.%s WHERE %s),
		     part AS (SELECT tenant_id, t.transfer_ids[1] AS id, key FROM whole JOIN payments.transactions t USING (tenant_id, id))
		DELETE FROM payments.transfers t USING part WHERE t.tenant_id = part.tenant_id AND t.id = part.id RETURNING part.key`,
		column, table, oneOf(table, "metadata ? 'key' AND "+condition)))
}

func dropAdjustment(kind string) planter {
	return statement("DELETE FROM payments.adjustments WHERE " + oneOf("adjustments", "kind = '"+kind+"'") + " RETURNING provider_id")
}

// repeatAtProvider has the sandbox move money again under the reference of a row that succeeded.
func repeatAtProvider(list, table, members string) planter {
	return func(ctx context.Context, r *rig) (string, error) {
		both, err := statement(fmt.Sprintf("SELECT metadata ->> 'key' || ' ' || provider_reference FROM payments.%s WHERE status = 'succeeded' LIMIT 1", table))(ctx, r)
		if err != nil {
			return "", err
		}
		key, reference, _ := strings.Cut(both, " ")
		_, err = r.askSandbox(ctx, "/"+list, fmt.Sprintf(`{"reference":%q,"amount":"1000","currency":"IDR",%s}`, reference, members))
		return key, err
	}
}

// deliverPastFilter delivers an account's event to an endpoint that the first tenant keeps, and none of those takes it.
func deliverPastFilter(ctx context.Context, r *rig) (string, error) {
	both, err := statement("SELECT tenant_id || ' ' || (metadata ->> 'key') FROM payments.webhook_endpoints WHERE event_types <> '{*}' AND metadata ? 'key' LIMIT 1")(ctx, r)
	tenant, key, _ := strings.Cut(both, " ")
	event := check.Event{ID: "evt_unwanted", Type: "account.created"}
	r.history.Deliver(check.Delivery{Tenant: tenant, Endpoint: key, Event: event, Signed: true})
	return event.ID, err
}

// missEvent makes a transfer now that the followers have stopped.
func missEvent(ctx context.Context, r *rig) (string, error) {
	s := r.newShopper(ctx, r.tenants[0], "latecomer", 0)
	in := s.create("/v1/transfers", move(s.tenant.accounts, 1000))
	s.send(in)
	return in.Key, s.err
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

func inventEvent(_ context.Context, r *rig) (string, error) {
	r.history.Follow(r.tenants[0].name, check.ParseEvent([]byte(`{"id":"evt_invented","type":"transfer.created","data":{"id":"tr_nothing"}}`)))
	return "nothing", nil
}

package schema_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestServiceRoleIsRefusedEachCorruption(t *testing.T) {
	const (
		denied  = pgerrcode.InsufficientPrivilege
		invalid = pgerrcode.InvalidParameterValue
		leg     = `jsonb_build_object('from_account_id', :bank, 'to_account_id', :wallet, 'amount', 5, 'currency', 'IDR')`
		intent  = `jsonb_build_object('id', gen_random_uuid(), 'amount', 10, 'key_hash', 'new', 'key_sequence', 0, 'provider', 'sandbox', 'provider_reference', 'new', 'digest', '',
			'metadata', '{}'::jsonb, 'split_account_ids', '[]'::jsonb, 'split_amounts', '[]'::jsonb)`
		payment = intent + ` || jsonb_build_object('account_id', :wallet, 'currency', 'IDR', 'payment_method', '')`
		refund  = intent + ` || jsonb_build_object('payment_id', :payment)`
		capture = `jsonb_build_object('id', :hold, 'capture', true, 'amount', 10)`
		settle  = `jsonb_build_object('source', 'payment', 'id', :payment, 'status', 'succeeded', 'reason', '', 'message', '', 'provider_id', '')`
	)
	call := func(function, requests string) string {
		return "SELECT payments." + function + "('a', jsonb_build_array(" + requests + "))"
	}
	// Each case is a statement, and the SQLSTATE or the refusal's code that it must get.
	cases := [][2]string{
		{"UPDATE payments.accounts SET balance = balance + 1", denied},
		{"UPDATE payments.accounts SET reserved = 0", denied},
		{"UPDATE payments.accounts SET currency = 'USD'", denied},
		{"INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, balance) VALUES ('a', gen_random_uuid(), '', 'IDR', false, 5)", denied},
		{"SELECT name FROM payments.create_account('a', '" + ledger.ClearingID("USD").String() + "', '', 'USD', true)", pgerrcode.InvalidParameterValue},
		{"INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id) VALUES ('a', :wallet, 99, 5, 5, 'transfer', :transfer)", denied},
		{"UPDATE payments.payments SET status = 'failed'", denied},
		{"UPDATE payments.payments SET amount_refunded = 0", denied},
		{"UPDATE payments.adjustments SET amount = 1", denied},
		{"SELECT payments.post_adjustment('a', :unsettled, 'dispute', 'dp', 5)", pgerrcode.NoDataFound},
		{"SELECT payments.post_adjustment('b', :payment, 'dispute', 'dp', 5)", pgerrcode.NoDataFound},
		{"SELECT payments.post_adjustment('a', :payment, 'dispute', 'dp', -5)", invalid},
		{"SELECT payments.record_provider_refund('a', :unsettled, 're', 5)", pgerrcode.NoDataFound},
		{"UPDATE payments.refunds SET amount = 1000000", denied},
		{"UPDATE payments.payouts SET account_number = '1'", denied},
		{"SELECT payments.post_adjustment('a', :payout, 'payout_returned', 'po', 0)", pgerrcode.NoDataFound},
		{"SELECT payments.move_money('{}')", denied},
		{"SELECT payments.post_transfers('a', jsonb_build_array(" + leg + " || jsonb_build_object('id', :transfer)))", pgerrcode.UniqueViolation},
		{"SELECT payments.post_transaction('a', jsonb_build_array(" + leg + " || jsonb_build_object('to_account_id', :dollars)))", "CURRENCY_MISMATCH"},
		{"SELECT payments.post_transaction('a', jsonb_build_array(" + leg + " || jsonb_build_object('to_account_id', :foreign)))", "NOT_FOUND"},
		{"SELECT payments.post_transaction('a', jsonb_build_array(" + leg + " || jsonb_build_object('from_account_id', :clearing)))", "NOT_FOUND"},
		{"SELECT payments.post_transaction('a', jsonb_build_array(" + leg + " || jsonb_build_object('from_account_id', :clearing, 'source', 'payment')))", invalid},
		{"UPDATE payments.accounts SET owed = 0", denied},
		{"SELECT payments.post_reversal('a', :reversed)", "ALREADY_REVERSED"},
		{"SELECT payments.post_reversal('b', :transfer)", "NOT_FOUND"},
		{call("end_holds", capture+` || '{"capture": null}'`), invalid},
		{call("end_holds", capture+` || '{"amount": 101}'`), "CAPTURE_EXCEEDS_HOLD"},
		{call("end_holds", capture+` || '{"amount": -1}'`), invalid},
		{call("end_holds", capture+` || jsonb_build_object('split_account_ids', ARRAY[:fees], 'split_amounts', ARRAY[11])`), invalid},
		{call("end_holds", capture+", "+capture), invalid},
		{call("settle_intents", settle+` || '{"status": "failed"}'`), pgerrcode.ObjectNotInPrerequisiteState},
		{call("settle_intents", settle), pgerrcode.ObjectNotInPrerequisiteState},
		{call("settle_intents", settle+" || jsonb_build_object('id', :unsettled), "+settle+" || jsonb_build_object('id', :unsettled)"), pgerrcode.ObjectNotInPrerequisiteState},
		{call("create_refunds", refund+` || '{"amount": 101}'`), "REFUND_EXCEEDS_PAYMENT"},
		{call("create_refunds", refund+", "+refund+` || '{"key_hash": "other"}'`), invalid},
		{call("create_refunds", refund+" || jsonb_build_object('id', :payment)"), pgerrcode.UniqueViolation},
		{call("create_payments", payment+" || jsonb_build_object('id', :refund)"), pgerrcode.UniqueViolation},
	}
	for _, splits := range [][2]string{
		{"ARRAY[:fees]", "'{-1}'"}, {"ARRAY[:fees]", "'{0}'"}, {"ARRAY[:fees]", "'{NULL}'"}, {"'{NULL}'", "'{1}'"},
		{"ARRAY[:fees]", "'{}'"}, {"'{}'", "'{1}'"}, {"ARRAY[:fees]", "NULL"}, {"NULL", "'{1}'"}, {"ARRAY[[:fees]]", "'{{1}}'"},
		{"ARRAY[:fees, :fees]", "'{9223372036854775807, 9223372036854775807}'"},
	} {
		ids, amounts := splits[0]+"::uuid[]", splits[1]+"::bigint[]"
		split := " || jsonb_build_object('split_account_ids', " + ids + ", 'split_amounts', " + amounts + ")"
		cases = append(cases, [2]string{call("end_holds", capture+split), invalid},
			[2]string{call("create_payments", payment+split), invalid}, [2]string{call("create_refunds", refund+split), invalid})
	}

	s := newShop(t)
	var names []string
	for name, u := range s.ids {
		names = append(names, ":"+name, "'"+u.String()+"'::uuid")
	}
	for _, c := range cases {
		var result *string
		err := s.run.QueryRow(t.Context(), strings.NewReplacer(names...).Replace(c[0])).Scan(&result)
		if got := refusal(err).Code; got != c[1] && (result == nil || !strings.Contains(*result, c[1])) {
			t.Errorf("%s: got the error %v, want %s", c[0], err, c[1])
		}
	}
	s.windUp()
}

// These are all the rights to write that the service has in this track. schema/roles/payments.sql grants them.
func TestServiceRoleCanWriteNoMoney(t *testing.T) {
	s := newShop(t)
	Equal(t, "its rights", Value[string](s.DB, `
		SELECT string_agg(relname || ' ' || privilege || coalesce(' ' || columns, ''), '; ' ORDER BY relname, privilege)
		FROM pg_class c, unnest('{INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER}'::text[]) AS privilege, LATERAL (
			SELECT string_agg(attname, ',' ORDER BY attname) AS columns FROM pg_attribute
			WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND NOT has_table_privilege($1::name, c.oid, privilege)
			  AND CASE WHEN privilege IN ('INSERT', 'UPDATE') THEN has_column_privilege($1::name, c.oid, attnum, privilege) END) some_columns
		WHERE relnamespace = 'payments'::regnamespace AND relkind IN ('r', 'v') AND (columns IS NOT NULL OR has_table_privilege($1::name, c.oid, privilege))`, s.roleName("run")),
		"accounts UPDATE metadata; "+
			"attempts INSERT; attempts UPDATE message,outcome,rate_limited; deliveries UPDATE attempts,deliver_at,delivered_at,last_error; "+
			"discrepancies INSERT; discrepancies UPDATE closed_at,closed_because,closed_by; "+
			"notifications INSERT; "+
			"payments UPDATE cancel_requested,check_at,key_sequence,provider_reference; payouts UPDATE check_at,key_sequence,provider_reference; "+
			"reconciliations INSERT; reconciliations UPDATE fence,has_skipped,lease_until,next_page,read_until,started_at; "+
			"refunds UPDATE check_at,key_sequence,provider_reference; reviews INSERT; unmatched_records INSERT; "+
			"webhook_endpoints UPDATE failing_since,last_error,paused_until")
}

func TestUpgradeTakesBackWhatEarlierReleasesGrantedUnderAnyName(t *testing.T) {
	s := newShop(t)
	if s.Deployed() {
		t.Skip("it migrates one server")
	}
	Must(t, s.q.SettleIntents(t.Context(), paydb.SettleIntentsParams{ // the earlier schema has no place for a live payout
		TenantID: "a", Settlements: strings.Replace(s.settleParams(s.ids["payout"]).Settlements, "succeeded", "failed", 1),
	}))
	Must(t, migrator.Payments.DownTo(t.Context(), s.Role("migrate"), 40))
	s.Exec("GRANT INSERT ON payments.entries, payments.transfers TO " + s.roleName("run") + "; GRANT UPDATE (balance) ON payments.accounts TO " + s.roleName("run"))
	Must(t, migrator.Payments.Up(t.Context(), s.Role("migrate")))
	for _, sql := range []string{"INSERT INTO payments.entries DEFAULT VALUES", "INSERT INTO payments.transfers DEFAULT VALUES", "UPDATE payments.accounts SET balance = 0"} {
		_, err := s.run.Exec(t.Context(), sql)
		Equal(t, sql, refusal(err).Code, pgerrcode.InsufficientPrivilege)
	}
}

func TestOnlyTheServiceCanCallFunctionsAndOnlyGuardedOnes(t *testing.T) {
	s := newShop(t)
	for rule, broken := range map[string]string{
		"PUBLIC can execute":            "has_function_privilege('public', oid, 'EXECUTE')",
		"sekali_read can execute":       "has_function_privilege('" + s.roleName("read") + "', oid, 'EXECUTE')",
		"sekali_run's are not definers": "has_function_privilege('" + s.roleName("run") + "', oid, 'EXECUTE') <> prosecdef AND proname NOT IN ('is_skewed', 'raise_refusal', 'post_claimed_transfers')",
		"no search_path is pinned":      "prosecdef AND ('search_path=pg_catalog, pg_temp' = ANY(proconfig)) IS NOT TRUE",
	} {
		// The engine's one function is for everybody, and has only its caller's rights.
		Equal(t, rule, Value[string](s.DB, `SELECT coalesce(string_agg(proname, ', '), '') FROM pg_proc
			WHERE (pronamespace = 'payments'::regnamespace OR pronamespace = 'idempotency'::regnamespace AND prosecdef) AND `+broken), "")
	}
}

func TestTemporaryObjectsShadowNothingInAFunction(t *testing.T) {
	s := newShop(t)
	if s.Deployed() {
		t.Skip("it needs a session of its own on one server")
	}
	s.run = s.Open(s.Role("run"), 1) // a new session, which has compiled no function
	_, err := s.run.Exec(t.Context(), `
		SET search_path = pg_temp, pg_catalog;
		CREATE TEMP TABLE accounts (LIKE payments.accounts);
		CREATE TEMP TABLE entries (LIKE payments.entries);
		CREATE DOMAIN pg_temp.jsonb AS pg_catalog.jsonb CHECK (false);
		CREATE DOMAIN pg_temp.timestamptz AS pg_catalog.timestamptz CHECK (false);
		CREATE FUNCTION pg_temp.clock_timestamp() RETURNS pg_catalog.timestamptz LANGUAGE sql AS 'SELECT to_timestamp(1 / 0)'`)
	Must(t, err)
	transfer := id.New()
	_, err = s.run.Exec(t.Context(), "SELECT payments.post_transfers('a', $1)", "["+s.leg(transfer)+"]")
	Must(t, err)
	Equal(t, "its entries", s.Count("payments.entries WHERE source_id = $1", transfer), 2)
	s.audit()
}

// validCalls has, for every generated query that writes, parameters that it accepts.
var validCalls = map[string]func(s *shop) any{
	"CreateAccount": func(*shop) any {
		return paydb.CreateAccountParams{TenantID: "a", ID: id.New(), Currency: "IDR", Metadata: map[string]string{}}
	},
	"UpdateAccount": func(s *shop) any {
		return paydb.UpdateAccountParams{TenantID: "a", ID: s.ids["wallet"], Name: new("other"), Metadata: map[string]string{}, AllowNegative: new(false), Frozen: new(true)}
	},
	"PostTransfers": func(s *shop) any {
		return paydb.PostTransfersParams{TenantID: "a", Transfers: "[" + s.leg(id.New()) + "," + s.leg(id.New()) + "]"}
	},
	"ClaimAndPostTransfers": func(s *shop) any {
		return paydb.ClaimAndPostTransfersParams{
			Scope: "a", Endpoint: "POST /v1/transfers", Keys: []string{id.New().String()}, Fingerprints: [][]byte{make([]byte, 32)}, RequestIds: []string{""},
			Retention: time.Hour, Statuses: []int32{201}, ContentTypes: []string{""}, Locations: []string{""}, Headers: []string{""}, Bodies: [][]byte{{}},
			Transfers: []string{s.leg(id.New())}, AwaitedAccount: s.ids["wallet"].String(), SkipLocked: true,
		}
	},
	"PostTransaction": func(s *shop) any {
		return paydb.PostTransactionParams{TenantID: "a", ID: id.New(), Transfers: "[" + s.leg(id.New()) + "," + s.leg(id.New()) + "]", CreatedAt: time.Now()}
	},
	"PostReversal": func(s *shop) any {
		return paydb.PostReversalParams{TenantID: "a", ID: id.New(), TransferID: new(s.transfer())}
	},
	"PlaceHolds": func(s *shop) any { return paydb.PlaceHoldsParams{TenantID: "a", Holds: "[" + s.leg(id.New()) + "]"} },
	"EndHolds": func(s *shop) any {
		return paydb.EndHoldsParams{TenantID: "a", Endings: fmt.Sprintf(
			`[{"id":%q,"capture":true,"amount":50,"split_account_ids":[%q],"split_amounts":[5]}]`, s.hold(nil), s.ids["fees"])}
	},
	"ExpireHolds": func(s *shop) any {
		return paydb.ExpireHoldsParams{TenantID: "a", Ids: []uuid.UUID{s.hold(new(time.Now().Add(-time.Hour)))}}
	},
	"CreateOrder":       func(*shop) any { return orderParams() },
	"CreateOrderOrFail": func(*shop) any { return paydb.CreateOrderOrFailParams(orderParams()) },
	"CreateOrders": func(*shop) any {
		return paydb.CreateOrdersParams{TenantID: "a", Orders: fmt.Sprintf(`[{"id":%q,"currency":"IDR","items":%s}]`, id.New(), items)}
	},
	"AddOrderItems":        func(s *shop) any { return paydb.AddOrderItemsParams{TenantID: "a", ID: s.order(), Items: items} },
	"CancelOrder":          func(s *shop) any { return paydb.CancelOrderParams{TenantID: "a", ID: s.order()} },
	"CreatePayments":       func(s *shop) any { return s.paymentParams(id.New()) },
	"CreateRefunds":        func(s *shop) any { return s.refundParams(id.New(), s.settle(s.payment())) },
	"CreatePayouts":        func(s *shop) any { return s.payoutParams(id.New()) },
	"RenumberPayout":       func(s *shop) any { return paydb.RenumberPayoutParams{TenantID: "a", ID: s.ids["payout"]} },
	"SchedulePayoutCheck":  func(s *shop) any { return paydb.SchedulePayoutCheckParams{TenantID: "a", ID: s.ids["payout"]} },
	"SettleIntents":        func(s *shop) any { return s.settleParams(s.payment()) },
	"RenumberPayment":      func(s *shop) any { return paydb.RenumberPaymentParams{TenantID: "a", ID: s.ids["unsettled"]} },
	"RenumberRefund":       func(s *shop) any { return paydb.RenumberRefundParams{TenantID: "a", ID: s.ids["refund"]} },
	"SchedulePaymentCheck": func(s *shop) any { return paydb.SchedulePaymentCheckParams{TenantID: "a", ID: s.ids["unsettled"]} },
	"RequestCancellation":  func(s *shop) any { return paydb.RequestCancellationParams{TenantID: "a", ID: s.ids["unsettled"]} },
	"ScheduleRefundCheck":  func(s *shop) any { return paydb.ScheduleRefundCheckParams{TenantID: "a", ID: s.ids["refund"]} },
	"PostAdjustment": func(s *shop) any {
		return paydb.PostAdjustmentParams{TenantID: "a", IntentID: s.ids["payment"], Kind: paydb.AdjustmentDispute, ProviderID: id.New().String(), Amount: 10}
	},
	"RecordProviderRefund": func(s *shop) any {
		return paydb.RecordProviderRefundParams{TenantID: "a", PaymentID: s.ids["payment"], ProviderID: id.New().String(), Amount: 10}
	},
	"StartReconciliation":   func(*shop) any { return paydb.StartReconciliationParams{} },
	"LeaseReconciliation":   func(*shop) any { return paydb.LeaseReconciliationParams{} },
	"SaveReconciliation":    func(*shop) any { return paydb.SaveReconciliationParams{} },
	"RewindReconciliations": func(*shop) any { return paydb.RewindReconciliationsParams{} },
	"AdvanceReconciliation": func(*shop) any { return paydb.AdvanceReconciliationParams{} },
	"RecordUnmatched":       func(*shop) any { return paydb.RecordUnmatchedParams{} },
	"CreateAttempt":         func(*shop) any { return paydb.CreateAttemptParams{TenantID: "a", IntentID: id.New()} },
	"FinishAttempt":         func(*shop) any { return paydb.FinishAttemptParams{TenantID: "a", Outcome: paydb.OutcomeSucceeded} },
	"RecordNotification": func(*shop) any {
		return paydb.RecordNotificationParams{TenantID: "a", Outcome: paydb.OutcomeSucceeded}
	},
	"RecordReview": func(*shop) any {
		return paydb.RecordReviewParams{TenantID: "a", ID: id.New(), Status: paydb.StatusFailed, Reason: "why"}
	},
	"RecordDiscrepancy": func(*shop) any { return paydb.RecordDiscrepancyParams{TenantID: "a", Source: paydb.SourcePayment} },
	"CloseDiscrepancy":  func(*shop) any { return paydb.CloseDiscrepancyParams{TenantID: "a", ClosedBecause: "why"} },
	"NumberEvents":      func(*shop) any { return paydb.NumberEventsParams{TenantID: "a", MaxRows: 5} },
	"SweepEvents":       func(*shop) any { return paydb.SweepEventsParams{TenantID: "a", LastID: uuid.Max} },
	"StartDelivery": func(s *shop) any {
		return paydb.StartDeliveryParams{TenantID: "a", EventID: s.ids["event"], EndpointID: s.ids["endpoint"]}
	},
	"FinishDelivery": func(s *shop) any {
		return paydb.FinishDeliveryParams{TenantID: "a", EventID: s.ids["event"], EndpointID: s.ids["endpoint"]}
	},
	"FailDelivery": func(s *shop) any {
		return paydb.FailDeliveryParams{TenantID: "a", EventID: s.ids["event"], EndpointID: s.ids["endpoint"]}
	},
	"CancelDeliveries":      func(s *shop) any { return paydb.CancelDeliveriesParams{TenantID: "a", EndpointID: s.ids["endpoint"]} },
	"CreateWebhookEndpoint": func(*shop) any { return endpointParams() },
	"UpdateWebhookEndpoint": func(s *shop) any {
		return paydb.UpdateWebhookEndpointParams{TenantID: "a", ID: s.ids["endpoint"], URL: new("other"), DisabledReason: new("")}
	},
	"DeleteWebhookEndpoint": func(s *shop) any { return paydb.DeleteWebhookEndpointParams{TenantID: "a", ID: s.ids["endpoint"]} },
	"RecordEndpointHealth": func(s *shop) any {
		return paydb.RecordEndpointHealthParams{TenantID: "a", ID: s.ids["endpoint"], LastError: "why"}
	},
}

// ownersCalls are the queries that write, and that the service may not run at all.
var ownersCalls = []string{"CreateTenant", "AddAPIKey", "RevokeAPIKeys", "KeepOperatorSecret", "SetOperatorEndpoint", "RotateOperatorSecret", "ResendEvents"}

func TestNoGeneratedQueryCorruptsTheBooksWithHostileArguments(t *testing.T) {
	writes := regexp.MustCompile(`(?i)\b(INSERT\s+INTO|UPDATE\s+payments|DELETE\s+FROM|MERGE\s+INTO|TRUNCATE)\b|payments\.\w+\(`)
	covered := 0
	for method := range reflect.TypeFor[*paydb.Queries]().Methods() {
		if method.Name == "WithTx" || !writes.MatchString(strings.ReplaceAll(record(method, nil).sql, "payments.is_skewed(", "")) {
			continue
		}
		covered++
		t.Run(method.Name, func(t *testing.T) {
			s := newShop(t)
			if slices.Contains(ownersCalls, method.Name) {
				call := record(method, nil)
				_, err := s.run.Exec(t.Context(), call.sql, call.args...)
				Equal(t, "the SQLSTATE", refusal(err).Code, pgerrcode.InsufficientPrivilege)
				return
			}
			valid, ok := validCalls[method.Name]
			if !ok {
				t.Fatal("this query writes, so add it to validCalls")
			}
			first := record(method, valid(s))
			Must(t, s.try(first))
			for i := range first.args {
				for j := range s.hostile(first.args[i]) {
					call := record(method, valid(s))
					call.args[i] = s.hostile(call.args[i])[j]
					// It may be refused or not, but it must reach PostgreSQL.
					if err := s.try(call); err != nil && refusal(err).Code == "" && !errors.Is(err, errRefused) {
						t.Errorf("with $%d as %v: %v", i+1, call.args[i], err)
					}
				}
			}
			s.windUp()
		})
	}
	Equal(t, "the queries that write", covered, len(validCalls)+len(ownersCalls))
}

// statement is a database that only notes what a generated query sends to it.
type statement struct {
	sql  string
	args []any
}

func (s *statement) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	s.sql, s.args = sql, args
	return pgconn.CommandTag{}, pgx.ErrNoRows
}

func (s *statement) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	_, err := s.Exec(ctx, sql, args...)
	return nil, err
}

func (s *statement) QueryRow(_ context.Context, sql string, args ...any) pgx.Row {
	s.sql, s.args = sql, args
	return s
}

func (*statement) Scan(...any) error { return pgx.ErrNoRows }

// record returns what a generated query sends for some parameters, or for their zero value.
func record(method reflect.Method, params any) (sent statement) {
	in := []reflect.Value{reflect.ValueOf(paydb.New(&sent)), reflect.ValueOf(context.Background())}
	if params != nil {
		in = append(in, reflect.ValueOf(params))
	}
	for len(in) < method.Type.NumIn() {
		in = append(in, reflect.Zero(method.Type.In(len(in))))
	}
	method.Func.Call(in)
	return sent
}

var errRefused = errors.New("refused")

// try runs and commits a statement as the service. A function's refusal is errRefused.
func (s *shop) try(call statement) error {
	rows, _ := s.run.Query(s.t.Context(), call.sql, call.args...)
	defer rows.Close()
	if rows.Next() && rows.FieldDescriptions()[0].Name == "refusal" && len(rows.RawValues()[0]) > 0 {
		return fmt.Errorf("%w: %s", errRefused, rows.RawValues()[0])
	}
	rows.Close()
	return rows.Err()
}

// hostile returns what to send in place of a valid argument. The number of values depends only on its shape.
func (s *shop) hostile(valid any) []any {
	values := []any{nil}
	switch valid := valid.(type) {
	case uuid.UUID, *uuid.UUID:
		for _, name := range slices.Sorted(maps.Keys(s.ids)) {
			values = append(values, s.ids[name])
		}
		return append(values, uuid.Nil, uuid.Max, ledger.ClearingID("USD"))
	case []uuid.UUID:
		for _, u := range s.hostile(uuid.Nil)[1:] {
			values = append(values, []uuid.UUID{u.(uuid.UUID)})
		}
		return append(values, []uuid.UUID{}, []*uuid.UUID{nil}, slices.Concat(valid, valid), [][]uuid.UUID{valid})
	case int64, *int64:
		return append(values, math.MinInt64, -1, 0, 1, 101, int64(1e15+1), math.MaxInt64)
	case []int64:
		return append(values, []int64{}, []*int64{nil}, []int64{-5}, []int64{0}, []int64{100}, []int64{101}, []int64{math.MaxInt64}, []int64{5, 5}, [][]int64{valid})
	case int32:
		return append(values, -1, math.MaxInt32)
	case bool:
		return append(values, !valid)
	case time.Time, *time.Time:
		return append(values, "-infinity", "infinity")
	case time.Duration:
		return append(values, -time.Hour)
	case []byte:
		return append(values, []byte{})
	case map[string]string:
		return append(values, "null", "[1]")
	case paydb.Status, paydb.Outcome, paydb.Source:
		return append(values, "processing", "pending", "failed", "needs_review", "transfer")
	case paydb.AdjustmentKind:
		return append(values, "dispute_won", "reversal", "refund_failed", "payout_returned")
	case []string:
		if len(valid) == 1 && strings.HasPrefix(valid[0], "{") {
			for _, spoiled := range s.hostileJSON(valid[0]) {
				values = append(values, []any{spoiled})
			}
		}
		return append(values, []string{"a"}, []*string{nil}, []string{}, slices.Concat(valid, valid))
	case []int32:
		return append(values, []int32{}, []*int32{nil}, []int32{0}, []int32{-1}, []int32{math.MaxInt32})
	case [][]byte:
		return append(values, [][]byte{}, [][]byte{nil}, [][]byte{{}})
	case *bool:
		return append(values, true, false)
	case *string:
		return append(values, "", "taken", "taken") // the second time, the reference is in use
	case []any: // in JSON
		var like any = int64(0)
		if _, isID := valid[0].(string); isID {
			like = uuid.Nil
		} else if _, isObject := valid[0].(map[string]any); isObject {
			encoded, err := json.Marshal(valid)
			Must(s.t, err)
			for _, spoiled := range s.hostileJSON(string(encoded)) {
				if list := jsontext.Value(spoiled.(string)); list.IsValid() {
					values = append(values, list)
				}
			}
			return values
		}
		for _, element := range s.hostile(like) {
			values = append(values, []any{element})
		}
		return append(values, []any{}, slices.Concat(valid, valid), []any{valid})
	case string:
		if strings.HasPrefix(valid, "{") || strings.HasPrefix(valid, "[") {
			return append(values, s.hostileJSON(valid)...)
		}
		return append(values, "", "b", "USD", "idr", "XXX", "RUPIAH")
	}
	s.t.Fatalf("add hostile values for a %T", valid)
	return nil
}

// hostileJSON spoils an object, or the last object of an array: its shape, each member, and members that it should not have.
func (s *shop) hostileJSON(valid string) []any {
	values := []any{"null", "[]", "{}", "[null]", "[{}]", "[" + valid + "]", valid[:len(valid)-1] + "," + valid[1:]}
	start, end := strings.LastIndex(valid, "{"), strings.LastIndex(valid, "}")+1
	for !jsontext.Value(valid[start:end]).IsValid() { // that brace opens an object inside the last one
		start = strings.LastIndex(valid[:start], "{")
	}
	var object map[string]any
	Must(s.t, json.Unmarshal([]byte(valid[start:end]), &object))
	spoil := func(name string, value any) {
		spoiled := maps.Clone(object)
		spoiled[name] = value
		encoded, err := json.Marshal(spoiled)
		Must(s.t, err)
		values = append(values, valid[:start]+string(encoded)+valid[end:])
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		member := object[name]
		if _, isNumber := member.(float64); isNumber {
			member = int64(0)
			spoil(name, 0.5)
		} else if strings.HasSuffix(name, "id") && name != "provider_id" {
			member = uuid.Nil
		}
		for _, value := range s.hostile(member) {
			spoil(name, value)
		}
	}
	for _, extra := range [][2]any{
		{"action", "release"}, {"source", "payment"}, {"tenant_id", "b"}, {"status", "captured"}, {"amount_captured", 5},
		{"transaction_id", s.ids["transaction"]}, {"number", 7}, {"reference", "taken"}, {"reference", "taken"},
	} {
		spoil(extra[0].(string), extra[1])
	}
	return values
}

func TestOrderThatGoesWithItsCommitIsNeverDroppedInSilence(t *testing.T) {
	s := newShop(t)
	free, noTenant := paydb.CreateOrderOrFailParams(orderParams()), paydb.CreateOrderOrFailParams(orderParams())
	free.Items, noTenant.TenantID = `[{"sku":"gift","quantity":1,"unit_price":0}]`, "nobody"
	Equal(t, "the refusal", errors.Is(ledger.Check("", s.q.CreateOrderOrFail(t.Context(), free)), ledger.ErrTotalNotPositive), true)
	Equal(t, "the error for an unknown tenant", refusal(s.q.CreateOrderOrFail(t.Context(), noTenant)).Code, pgerrcode.NoDataFound)
}

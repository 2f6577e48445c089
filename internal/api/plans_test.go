package api_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/tenant"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

var (
	allPlans = flag.Bool("all-plans", false, "check the plans under every kind of statistics")
	bulk     = flag.Int("bulk", 3000, "how many rows a table grows by; one scan of them must be more than all that a tour may read")
)

// grow adds a long, settled history and as many API keys, shared among some tenants, of which the first has the name.
// It uses no temporary table, since creating the first one makes every session drop its cached plans.
func grow(w *World, name string, tenants int) {
	w.Damaged = true
	w.Exec(fmt.Sprintf(`
		SELECT set_config('session_replication_role', 'replica', true) WHERE current_setting('is_superuser')::boolean; -- checking foreign keys is slow
		CREATE UNLOGGED TABLE n AS
			SELECT n, t, ('01900000' || text::char(24))::uuid AS id, text, 'IDR' AS idr, now() - interval '1 day' AS at
			FROM generate_series(1, %d) n, concat('%s', nullif(n %% %d, 0)) t, md5(t || n) text;
		INSERT INTO payments.tenants (tenant_id, salt) SELECT DISTINCT t, sha256('') FROM n ON CONFLICT DO NOTHING;
		INSERT INTO payments.api_keys (hash, tenant_id) SELECT sha256(text::bytea), t FROM n;
		INSERT INTO idempotency.keys (tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id, response_status, expires_at, intent)
			SELECT t, text, (ARRAY['POST /v1/transfers', 'POST /v1/payments'])[n %% 2 + 1], '', 1, '', 201, now() + interval '1 hour', text FROM n;
		INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, reference) SELECT t, id, '', idr, true, text FROM n;
		INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference)
			SELECT a.t, a.id, a.id, b.id, 1, a.idr, a.text FROM n a JOIN n b ON b.n = a.n + %[3]d;
		INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id) SELECT t, id, 1, 1, 1, 'payment', id FROM n;
		INSERT INTO payments.transactions (tenant_id, id, transfer_ids, reversed_transfer_id, reference)
			SELECT t, id, ARRAY[id], CASE WHEN n %% 2 = 0 THEN id END, text FROM n;
		INSERT INTO payments.reversed_transfers SELECT t, id, id FROM n;
		INSERT INTO payments.holds (tenant_id, id, from_account_id, to_account_id, amount, currency, status, expires_at, reference)
			SELECT t, id, id, id, 1, idr, 'expired', at, text FROM n;
		INSERT INTO payments.orders (tenant_id, id, currency, total, item_count, reference) SELECT t, id, idr, 1, 1, text FROM n;
		INSERT INTO payments.order_items SELECT t, id, 1, '', 1, 1 FROM n;
		INSERT INTO payments.order_additions SELECT t, id, 1, 1, text FROM n;
		INSERT INTO payments.payments (tenant_id, id, account_id, order_id, amount, currency, payment_method, status, key_hash, key_sequence, provider, provider_id, provider_reference, reference, succeeded_at)
			SELECT t, id, id, id, 1, idr, '', 'succeeded', text::bytea, 0, 'sandbox', text, text, text, at FROM n;
		INSERT INTO payments.refunds (tenant_id, id, payment_id, amount, currency, status, key_hash, key_sequence, provider, provider_reference, reference, succeeded_at)
			SELECT t, id, id, 1, idr, 'succeeded', text::bytea, 0, 'sandbox', text, text, at FROM n;
		INSERT INTO payments.payouts (tenant_id, id, account_id, amount, currency, channel, account_number, account_number_last4, holder_name, status, key_hash, key_sequence, provider, provider_reference, reference, succeeded_at)
			SELECT t, id, id, 1, idr, '', '', '', '', 'succeeded', text::bytea, 0, 'sandbox', text, text, at FROM n;
		INSERT INTO payments.attempts (tenant_id, intent_id, number, send_by) SELECT t, id, 1, at FROM n;
		INSERT INTO payments.notifications SELECT t, text, text, 'succeeded' FROM n;
		INSERT INTO payments.events (tenant_id, id, type, resource_id, status, amount, currency, reference) SELECT t, id, 'order.paid', id, 'paid', 1, idr, text FROM n;
		UPDATE payments.events e SET position = 1000000 + n FROM n WHERE e.tenant_id = t AND e.id = n.id;
		INSERT INTO payments.events (tenant_id, id, type, resource_id, status, amount, currency) SELECT t, overlay(id::text PLACING '1' FROM 8)::uuid, 'order.paid', id, 'paid', 1, idr FROM n;
		INSERT INTO payments.webhook_endpoints (tenant_id, id, url, event_types, secret) SELECT DISTINCT ON (t) t, id, '', '{}', 's' FROM n;
		INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, delivered_at) SELECT t, id, id, at FROM n;
		DROP TABLE n`, *bulk, name, tenants))
}

// planned is an instance with one connection, so that every plan which it caches is used again.
type planned struct {
	*World
	*Instance
	provider *Sandbox
}

func newPlanned(t *testing.T) planned {
	t.Parallel()
	p := planned{World: WorldOn(t, Fresh(t))}
	if p.Deployed() {
		t.Skip("it reads one plain server's statistics")
	}
	for _, table := range Value[[]string](p.DB, "SELECT array_agg(relid::regclass::text) FROM pg_stat_user_tables") {
		p.Exec("ALTER TABLE " + table + " SET (autovacuum_enabled = false)")
	}
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(hook.Close)
	_, err := tenant.SetWebhook(t.Context(), p.PoolAs("migrate"), "acme", hook.URL)
	Must(t, err)
	p.provider = p.StartSandbox(sandbox.Config{})
	return p
}

func (p *planned) start() {
	p.Instance = p.StartOn(p.Role("run"), p.provider.Use, p.provider.UseForPayouts, func(s *server.Settings) {
		s.PoolSize, s.RetentionEvents, s.ReconcileEvery = 1, 100*365*24*time.Hour, time.Second
	})
}

// transfers takes every path of a transfer, often enough for PostgreSQL to settle on generic plans.
func (p planned) transfers(from, to string) {
	for range 7 {
		key := NewKey()
		reference := fmt.Sprintf(`"reference":%q`, key)
		p.Transfer(key, from, to, 1, reference).Is(201)
		p.Transfer(key, from, to, 1, reference).Is(201)
		p.Transfer(NewKey(), from, to, 1, reference).Is(422)
	}
}

// ledger takes every path of a transaction, a reversal and a hold. It returns a hold that is due to expire.
func (p planned) ledger(key, from, to, fee string) (due string) {
	reference := fmt.Sprintf(`"reference":%q`, key)
	legs := []string{TransferBody(from, to, 2), TransferBody(to, fee, 1)}
	transaction := p.Post("/v1/transactions", key, TransactionBody(legs, reference)).Is(201).ID()
	p.Post("/v1/transactions", NewKey(), TransactionBody(legs, reference)).Is(422)
	p.Reverse(key, transaction, reference).Is(201)
	p.Reverse(NewKey(), transaction, reference).Is(422)
	p.Reverse(NewKey(), transaction).Is(422)
	p.Reverse(NewKey(), p.Transfer(NewKey(), from, to, 1).ID()).Is(201)

	p.Capture(key, p.PlaceHold(key, from, to, 2, reference).Is(201).ID(), Splits(Split(fee, 1))).Is(200)
	p.PlaceHold(NewKey(), from, to, 2, reference).Is(422)
	p.Void(NewKey(), p.PlaceHold(NewKey(), from, to, 1).ID()).Is(200)
	due = p.PlaceHold(NewKey(), from, to, 1).Is(201).ID()
	p.Exec("UPDATE payments.holds SET expires_at = now() WHERE tenant_id = 'acme' AND id = $1", id.Hold.Parse(due))
	return due
}

// filters uses each filter with a value that the history does not match, so that the wrong index would read all of it.
func (p planned) filters(account, order, payment string) {
	transaction := p.Get("/v1/transactions?limit=1").Field("data.0.id")
	for list, filters := range map[string][]string{
		"accounts":                         {"kind=system"},
		"accounts/" + account + "/entries": {"payment_id=" + payment, "transaction_id=" + transaction, "type=refund"},
		"transfers":                        {"account_id=" + account, "transaction_id=" + transaction},
		"transactions":                     nil,
		"events":                           {"type=hold.voided"},
		"reversals":                        nil,
		"holds":                            {"account_id=" + account, "transaction_id=" + transaction, "status=voided"},
		"orders":                           {"status=cancelled"},
		"payments":                         {"account_id=" + account, "order_id=" + order, "status=failed"},
		"payouts":                          {"account_id=" + account, "status=failed"},
		"refunds":                          {"payment_id=" + payment, "status=failed"},
	} {
		for _, filter := range append(filters, "created_before=2020-01-01T00:00:00Z", "created_from=2100-01-01T00:00:00Z") {
			p.Get("/v1/" + list + "?" + filter).Is(200)
		}
	}
	for _, list := range []string{"payments", "refunds", "payouts"} {
		path := "/v1/" + list + "?limit=1&status=succeeded&succeeded_from=2020-01-01T00:00:00Z"
		p.Get(path + "&cursor=" + p.Get(path).Field("data.0.id")).Is(200)
		p.Get("/v1/" + list + "?succeeded_before=2020-01-01T00:00:00Z").Is(200)
		p.Get("/v1/" + list + "?succeeded_from=2100-01-01T00:00:00Z").Is(200)
	}
	p.Get("/v1/transfers?created_before=2020-01-01T00:00:00Z&account_id=" + account).Is(200)
	p.Get("/v1/accounts/" + account + "/balance?as_of=2100-01-01T00:00:00Z").Is(200)
	p.Get("/v1/balances?as_of=2100-01-01T00:00:00Z").Is(200)
	p.Get("/v1/entries?limit=1").Is(200)
	p.Patch("/v1/accounts/"+account, NewKey(), `{"metadata":{"seen":"`+NewKey()+`"}}`).Is(200)
}

// tour takes the path of every request and of every worker. The test's own statements go by primary key.
func (p planned) tour(t *testing.T, withFilters bool) {
	bank, account, fee := p.Bank(), p.Account(), p.Account()
	p.transfers(bank, account)
	var settling, expiring []string
	for i := range 7 {
		NewClient(t, p.Client.URL, "sekali_unknown").Get("/v1/accounts").Is(401) // a valid key would be remembered
		key, order := NewKey(), p.Order(5)
		reference := fmt.Sprintf(`"reference":%q`, key)
		expiring = append(expiring, p.ledger(NewKey(), bank, account, fee))
		addition := Object(`"add_items":[{"sku":"B","quantity":1,"unit_price":5}]`, reference)
		p.Patch("/v1/orders/"+order, key, addition).Is(200)
		p.Patch("/v1/orders/"+order, NewKey(), addition).Is(422)
		p.Delete("/v1/orders/" + p.Order(1)).Is(200)
		payment := p.Pay(key, account, 10, sandbox.MethodOK, reference, `"order_id":"`+order+`"`, Splits(Split(fee, 3))).Is(201).ID()
		p.Pay(NewKey(), account, 10, sandbox.MethodOK, reference).Is(422)
		p.Refund(NewKey(), payment, 2, Splits(Split(fee, 1))).Is(201)
		refund := p.Refund(key, payment, 8, reference).Is(201).ID()
		p.Refund(NewKey(), payment, 10, reference).Is(422)
		payout := p.PayOut(key, bank, 1, sandbox.MethodOK, reference).Is(201).ID()
		p.PayOut(NewKey(), bank, 1, sandbox.MethodOK, reference).Is(422)
		p.Notify(WebhookSecret, key, p.provider.Moved("charge")[0]).Is(200)
		for _, method := range []string{sandbox.MethodLostReply, sandbox.MethodPending} {
			settling = append(settling, p.Pay(NewKey(), account, 1, method).Header.Get("Location"))
		}
		for list, one := range map[string]string{
			"accounts": account + "/entries", "transfers": "", "transactions": "", "reversals": "", "holds": "",
			"orders": order, "payments": payment, "refunds": refund, "payouts": payout, "events": "",
		} {
			page := p.Get("/v1/" + list + "?limit=1")
			p.Get("/v1/" + list + "?limit=5&cursor=" + page.Field("data.0.id")).Is(200)
			p.Get("/v1/" + list + "?reference=" + key).Is(200)
			p.Get("/v1/" + list + "/" + cmp.Or(one, page.Field("data.0.id"))).Is(200)
		}
		if i == 0 && withFilters {
			p.filters(account, order, payment)
		}
		p.Get("/v1/feed?cursor=" + p.Get("/v1/feed?limit=30").Field("next_cursor")).Is(200)
		p.Get("/v1/idempotency-keys?key=" + key).Is(200)
	}
	reversed := p.Pay(NewKey(), account, 10, sandbox.MethodOK, Splits(Split(fee, 3))).Is(201)
	for _, action := range []string{"refund", "dispute"} {
		p.provider.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/charges/"+reversed.Field("provider_id")+"/"+action, strings.NewReader(`{"amount":2}`)))
	}
	Eventually(t, "reconciliation", func() bool {
		time.Sleep(50 * time.Millisecond)
		return len(p.Get("/v1/adjustments?payment_id="+reversed.ID()).Column("data", "id")) == 1
	})
	for _, hold := range expiring {
		Eventually(t, "expiry", func() bool {
			time.Sleep(50 * time.Millisecond)
			return p.Get("/v1/holds/"+hold).Field("status") == "expired"
		})
	}
	for _, path := range settling {
		Eventually(t, "recovery and polling", func() bool { time.Sleep(50 * time.Millisecond); return p.Get(path).Field("status") == "succeeded" })
	}
}

// readsFewRows fails the test if work reads a large part of any table, by a scan or through an index,
// other than the tables and indexes in except. That counts the statements inside functions too.
func (p *planned) readsFewRows(t *testing.T, work func(), except ...string) {
	read := func() map[string]int {
		p.Admin.Reset() // a session reports its statistics when it ends
		p.PoolAs("migrate").Reset()
		Eventually(t, "sessions to end", func() bool {
			return p.Count("pg_stat_activity WHERE datname = current_database() AND usename = current_user") == 1
		})
		// Only live rows count. An index's dead entries are read again for as long as any other test has a transaction open.
		return Value[map[string]int](p.DB, `SELECT jsonb_object_agg(relname, rows) FROM (
			SELECT relname, seq_tup_read + pg_stat_get_tuples_fetched(relid) AS rows FROM pg_stat_user_tables
			UNION ALL SELECT indexrelname, idx_tup_fetch FROM pg_stat_user_indexes) reads`)
	}
	before := read()
	work()
	p.Stop()
	Eventually(t, "the instance's session to end", func() bool { return p.Count("pg_stat_activity WHERE datname = current_database()") == 1 })
	after := read()
	if after["keys_pkey"] == before["keys_pkey"] {
		t.Error("no reads were counted")
	}
	for table, rows := range after {
		if rows -= before[table]; rows > *bulk*9/10 && !slices.Contains(except, table) {
			t.Errorf("%d rows of %s were read", rows, table)
		}
	}
}

func TestNoPathScansALargeTable(t *testing.T) {
	p := newPlanned(t)
	grow(p.World, "acme", 1)
	p.Exec(`INSERT INTO idempotency.keys (tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id, response_status, expires_at)
		SELECT 'acme', n::text, 'POST /v1/transfers', '', 1, '', 201, now() - n * interval '1 second' FROM generate_series(1, 510) n`)
	p.Exec("ANALYZE") // after a VACUUM, the rows of an index-only scan would not be counted
	p.readsFewRows(t, func() {
		p.start()
		p.tour(t, true)
		for _, narrow := range []string{
			"payments?reference=none", "payments?order_id=" + p.Order(1), "refunds?reference=none", "payouts?reference=none",
			"refunds?payment_id=" + p.Get("/v1/payments").Field("data.0.id"),
		} {
			p.Get("/v1/" + narrow + "&succeeded_from=2020-01-01T00:00:00Z").Is(200)
		}
		console := NewClient(t, p.AdminURL, AdminToken)
		for range 7 {
			for _, path := range []string{
				"/", "/metrics", "/?q=" + p.Get("/v1/transfers").Field("data.0.reference"), "/?q=" + p.Get("/v1/refunds").Field("data.0.id"),
				"/?q=" + p.Get("/v1/payments").Field("data.1.provider_id"), "/?q=" + p.Get("/v1/holds").Field("data.2.transaction_id"), "/?tenant=acme",
				"/?q=" + p.Get("/healthz").Header.Get("X-Request-Id"), "/?tenant=acme&amount=10&day=" + time.Now().Format(time.DateOnly),
			} {
				console.Get(path).Is(200)
			}
		}
	})
	Equal(t, "keys left to sweep", p.Count("idempotency.keys WHERE expires_at < now()"), 0)
}

func TestHandlersKeepTheirPlannerSettingsUnlessTheyAsk(t *testing.T) {
	w := NewWorld(t)
	for asked, want := range map[bool]string{false: "on", true: "off"} {
		engine, err := idempotency.New(w.Admin, idempotency.Config{PlanForLookups: asked})
		Must(t, err)
		var got string
		_, err = engine.Once(t.Context(), idempotency.Request{Scope: "acme", Endpoint: "job", Key: want}, func(ctx context.Context, tx *idempotency.Tx) error {
			return tx.QueryRow(ctx, "SHOW enable_seqscan").Scan(&got)
		})
		Must(t, err)
		Equal(t, "enable_seqscan", got, want)
	}
}

// A table can grow a great deal before autovacuum analyses it again, and one tenant's part of it for far longer.
func TestPlansStayRightAsATenantOutgrowsTheStatistics(t *testing.T) {
	for _, c := range []struct {
		statistics string
		fill       func(*testing.T, planned) // nil leaves the tables unanalysed
		// misleads is set if the statistics say that the tenant has almost no rows. A filtered page may then read them all.
		misleads bool
		except   []string
	}{
		{statistics: "none"},
		// Any index is as good as another for a table with no pages, and that plan is kept until the table is analysed again.
		{statistics: "empty tables", fill: func(*testing.T, planned) {}, except: []string{
			"holds_by_to_account", "payments_by_account", "payouts_by_account", "refunds_by_status",
		}},
		{statistics: "tiny tables", fill: func(t *testing.T, p planned) { p.tour(t, true) }, misleads: true},
		{statistics: "one other tenant", fill: func(_ *testing.T, p planned) { grow(p.World, "large", 1) }, misleads: true},
		{statistics: "many small tenants", fill: func(_ *testing.T, p planned) { grow(p.World, "small", *bulk/5) }},
	} {
		t.Run(c.statistics, func(t *testing.T) {
			if !*allPlans && (c.statistics == "tiny tables" || c.statistics == "one other tenant" || c.statistics == "none") {
				t.Skip("it needs -all-plans")
			}
			p := newPlanned(t)
			p.start()
			if c.fill != nil {
				c.fill(t, p)
				p.Exec("VACUUM ANALYZE")
			}
			p.tour(t, true)
			grow(p.World, "acme", 1)
			p.readsFewRows(t, func() { p.tour(t, !c.misleads) }, c.except...)
		})
	}
}

func TestRareTypeIsFoundWithoutReadingPastTheOthers(t *testing.T) {
	p := newPlanned(t)
	p.start()
	bank, shop := p.Bank(), p.Account()
	transfer, payment := p.Transfer(NewKey(), bank, shop, 1).Is(201).ID(), p.Pay(NewKey(), shop, 1, sandbox.MethodOK).Is(201).ID()
	p.Stop()
	p.Damaged = true
	p.Exec(`INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id)
		SELECT 'acme', $1, n + 2, 1, 1, 'refund', gen_random_uuid() FROM generate_series(1, $2) n`, id.Account.Parse(shop), *bulk)
	p.Exec(`INSERT INTO payments.events (tenant_id, id, type, resource_id, status, amount, currency)
		SELECT 'acme', payments.new_id(), 'order.paid', gen_random_uuid(), 'paid', 1, 'IDR' FROM generate_series(1, $1)`, *bulk)
	p.readsFewRows(t, func() {
		p.start()
		p.Account() // so that a key is read
		p.Get("/v1/accounts/"+shop+"/entries?type=payment").Lists("data", "source_id", payment)
		p.Get("/v1/events?type=transfer.created").Lists("data", "data.id", transfer)
	})
}

package api_test

import (
	"bufio"
	"flag"
	"fmt"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

var historyRows = flag.Int("rows", 1_000_000, "how many transfers, payments and events BenchmarkReading gives its large tenant")

// history makes a transfer and a payment every 2 seconds from the start of 2025. Each transfer goes from one bank to
// one of the wallets. One row in 1,000 is skewed, and the first 100 payments are the only ones that failed.
const history = `
	CREATE TEMPORARY VIEW n AS
	SELECT n, text :tenant AS tenant, (lpad(to_hex(1735689600000 + n * 2000), 12, '0') || right(md5(n::text), 20))::uuid AS id,
	       to_timestamp(1735689600 + n * 2) AS at, CASE n % 1000 WHEN 0 THEN interval '1 hour' ELSE '0' END AS skew,
	       lpad('1', 32, '0')::uuid AS bank, lpad(to_hex(2 + n % :wallets), 32, '0')::uuid AS wallet
	FROM generate_series(0::bigint, :rows - 1) n;
	INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, balance, entry_count, last_entry_at)
		SELECT tenant, account, '', 'IDR', true, sum(CASE account WHEN bank THEN -100 ELSE 100 END), count(*), max(at) FROM n, unnest(ARRAY[bank, wallet]) account GROUP BY tenant, account;
	INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at)
		SELECT tenant, id, bank, wallet, 100, 'IDR', 'r' || n, '{"note": "top-up"}', at - skew FROM n;
	INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id, created_at)
		SELECT tenant, leg.*, 'transfer', id, at
		FROM n, LATERAL (VALUES (bank, n + 1, -100, -100 * (n + 1)), (wallet, n / :wallets + 1, 100, 100 * (n / :wallets + 1))) leg;
	INSERT INTO payments.payments (tenant_id, id, account_id, amount, currency, payment_method, status, key_hash, key_sequence, provider, provider_reference, reference, created_at, succeeded_at)
		SELECT tenant, id, wallet, 100, 'IDR', '', CASE WHEN n < 100 THEN 'failed' ELSE 'succeeded' END::payments.status, '', n, 'sandbox', id, 'r' || n,
		       at + skew, CASE WHEN n >= 100 THEN at + skew END FROM n;
	INSERT INTO payments.events (tenant_id, id, type, resource_id, status, amount, currency, reference, created_at)
		SELECT tenant, id, 'transfer.created', id, '', 0, '', 'r' || n, at FROM n;
	INSERT INTO payments.skewed_rows (tenant_id, resource, created_at, id)
		SELECT tenant, r.*, id FROM n, LATERAL (VALUES ('transfer', at - skew), ('payment', at + skew)) r WHERE skew <> '0';
	DROP VIEW n`

func BenchmarkReading(b *testing.B) {
	w := WorldOn(b, Fresh(b))
	w.Damaged = true // the payments have no entries
	keys := map[string]string{"acme": w.APIKey, "small": w.Tenant("small")}
	for _, table := range Value[[]string](w.DB, "SELECT array_agg(relid::regclass::text) FROM pg_stat_user_tables") {
		w.Exec("ALTER TABLE " + table + " SET (autovacuum_enabled = false)")
	}
	for tenant, rows := range map[string]int{"acme": *historyRows, "small": 5000} {
		w.Exec(strings.NewReplacer(":tenant", "'"+tenant+"'", ":rows", fmt.Sprint(rows), ":wallets", "1000").Replace(history))
	}
	w.Exec("VACUUM")
	a := w.Start(func(s *server.Settings) { s.RetentionEvents = 100 * 365 * 24 * time.Hour })
	for _, statistics := range []string{"no statistics", "analysed"} {
		if statistics == "analysed" {
			w.Exec("ANALYZE")
		}
		for _, tenant := range []string{"acme", "small"} {
			b.Run(statistics+"/"+tenant, func(b *testing.B) { readPages(b, a.As(keys[tenant])) })
		}
	}

	b.Run("export of all transfers", func(b *testing.B) { readExport(b, a.Client, "/v1/transfers", *historyRows) })
}

// BenchmarkMonthEnd has a tenth as many accounts as entries.
func BenchmarkMonthEnd(b *testing.B) {
	w := WorldOn(b, Fresh(b))
	w.Damaged = true
	wallets := *historyRows / 10
	w.Exec(strings.NewReplacer(":tenant", "'acme'", ":rows", fmt.Sprint(*historyRows/2), ":wallets", fmt.Sprint(wallets)).Replace(history))
	w.Exec("VACUUM ANALYZE")
	a := w.Start(func(s *server.Settings) { s.RetentionEvents = 100 * 365 * 24 * time.Hour })
	b.Run("balances", func(b *testing.B) { readExport(b, a.Client, "/v1/balances?as_of=2025-01-06T00:00:00Z", wallets+1) })
	b.Run("balances of idle accounts", func(b *testing.B) { readExport(b, a.Client, "/v1/balances?as_of=2025-02-01T00:00:00Z", wallets+1) })
	const january = "created_from=2025-01-01T00:00:00Z&created_before=2025-02-01T00:00:00Z"
	b.Run("entries", func(b *testing.B) { readExport(b, a.Client, "/v1/entries?"+january, *historyRows) })
	const second = "created_from=2025-01-01T00:00:00Z&created_before=2025-01-01T00:00:01Z"
	b.Run("entries that few accounts have", func(b *testing.B) { readExport(b, a.Client, "/v1/entries?"+second, 2) })
}

func readExport(b *testing.B, c Client, path string, rows int) {
	debug.FreeOSMemory()
	before := memoryInUse()
	peak := before
	for b.Loop() {
		Equal(b, "lines", countLines(b, accepting(c, path, "text/csv"), func() { peak = max(peak, memoryInUse()) }), rows+1)
	}
	b.ReportMetric(float64(max(peak, memoryInUse())-before)/(1<<20), "more-MiB")
}

func readPages(b *testing.B, c Client) {
	bank, wallet := id.Account.Format(uuid.UUID{15: 1}), id.Account.Format(uuid.UUID{15: 9})
	const day = "created_from=2025-01-01T02:00:00Z&created_before=2025-01-02T02:00:00Z"
	for _, page := range [][2]string{
		{"transfers", "transfers"},
		{"transfers of a day", "transfers?" + day},
		{"transfers by reference", "transfers?reference=r7"},
		{"transfers of a quiet account", "transfers?account_id=" + wallet},
		{"transfers of a busy account in a day", "transfers?account_id=" + bank + "&" + day},
		{"statement of a day", "accounts/" + bank + "/entries?" + day},
		{"statement of a type that it lacks", "accounts/" + bank + "/entries?type=refund"},
		{"payments of a day", "payments?" + day},
		{"payments by reference and status", "payments?status=succeeded&reference=r700"},
		{"payments with a rare status", "payments?status=failed"},
		{"payments of an account that has none", "payments?account_id=" + bank},
		{"payments by account, status and day", "payments?status=succeeded&account_id=" + wallet + "&" + day},
		{"payments by success", "payments?" + strings.ReplaceAll(day, "created", "succeeded")},
		{"payments by success and reference", "payments?succeeded_from=2025-01-01T00:00:00Z&reference=r700"},
		{"events of a type that has none", "events?type=order.paid"},
		{"events by type and reference", "events?type=transfer.created&reference=r7"},
		{"balance as of a time", "accounts/" + bank + "/balance?as_of=2025-01-01T02:00:00Z"},
		{"all balances", "balances?as_of=2025-01-01T02:00:00Z"},
		{"all entries of a day", "entries?" + day},
		{"balance as of now", "accounts/" + bank + "/balance?as_of=" + stamp(time.Now())},
	} {
		b.Run(page[0], func(b *testing.B) {
			answer := c.Get("/v1/" + page[1]).Is(200)
			isEmpty := strings.HasSuffix(page[0], "none") || strings.HasSuffix(page[0], "lacks")
			Equal(b, "it found nothing", answer.Field("data.0.id")+answer.Field("data.0.balance")+answer.Field("balance") == "", isEmpty)
			var slowest time.Duration
			for b.Loop() {
				start := time.Now()
				countLines(b, c.Request(http.MethodGet, "/v1/"+page[1], "", ""), func() {})
				slowest = max(slowest, time.Since(start))
			}
			b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
		})
	}
}

// countLines reads an answer without keeping it, and calls sample after every 1,000 lines.
func countLines(b *testing.B, req *http.Request, sample func()) (lines int) {
	res, err := http.DefaultClient.Do(req)
	Must(b, err)
	defer res.Body.Close()
	Equal(b, "status", res.StatusCode, 200)
	scanner := bufio.NewScanner(res.Body)
	for ; scanner.Scan(); lines++ {
		if lines%1000 == 999 {
			sample()
		}
	}
	Must(b, scanner.Err())
	return lines
}

// memoryInUse is all that this process, which is both the server and its client, has from the operating system.
func memoryInUse() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Sys - stats.HeapReleased
}

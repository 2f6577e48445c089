package main

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// exits runs a command in a process of its own, and checks its exit status and all that it printed.
func exits(t *testing.T, status int, pattern, command string, env ...string) {
	t.Helper()
	cmd := exec.Command(os.Args[0], strings.Fields(command)...)
	cmd.Env = append(append(os.Environ(), "RUN_AS_SEKALI=1"), env...)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status || !regexp.MustCompile(pattern).Match(out) {
		t.Errorf("sekali %s: got status %d and %q, want %d and %q", command, got, out, status, pattern)
	}
}

func TestAuditExitsWithOneOnlyForWrongBooks(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	account := a.Account()
	a.Pay("K", account, 100, sandbox.MethodOK).Is(201)
	a.Order(100)
	provider.Intercept(func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
		w.WriteHeader(http.StatusBadGateway)
	})
	env := []string{"DATABASE_URL=" + w.Role("read"), "SEKALI_PROVIDER=sandbox", "SEKALI_PROVIDER_URL=" + provider.URL}

	exits(t, 0, "in order", "audit", env...)
	exits(t, 2, "unknown flag", "audit --providr", env...)
	exits(t, 0, "of acme since 2020-01-31T00:00:00Z are in order", "audit --tenant acme --since 2020-01-31", env...)
	exits(t, 0, "since 2020-01-30T17:00:00Z", "audit --since 2020-01-31T00:00:00+07:00", env...)
	exits(t, 2, `no tenant is named "acne"`, "audit --tenant acne", env...)
	exits(t, 2, "needs a tenant's name", "audit --tenant=", env...)
	exits(t, 2, `--since: "1d" is not a time`, "audit --since 1d", env...)
	exits(t, 2, "not in the past", "audit --since=-1h", env...)
	exits(t, 2, "--since and --provider can't be used together", "audit --since 1h --provider", env...)
	exits(t, 2, "DATABASE_URL is not set", "audit", "DATABASE_URL=")
	exits(t, 2, "could not be checked.*does not exist", "audit", "DATABASE_URL="+strings.Replace(w.URL, "/sekali_test_", "/absent_", 1))
	exits(t, 2, "could not be checked.*migrate up", "audit", "DATABASE_URL="+Empty(t).URL)
	exits(t, 2, "could not be checked.*provider", "audit --provider", env...)

	w.Damaged = true
	w.Exec("UPDATE payments.accounts SET balance = balance + 1 WHERE NOT clearing")
	exits(t, 1, account+".*\n.*wrong in 1 places\n", "audit", env...)
	exits(t, 1, account, "audit --tenant acme --since 25h", env...)
	exits(t, 1, account+".*\n.*the rest could not be checked.*provider", "audit --provider", env...)
	w.Exec("ALTER TABLE payments.order_items RENAME TO unreadable") // a later check reads it
	exits(t, 1, account+".*\n.*the rest could not be checked.*order_items", "audit", env...)
}

func TestAuditOutlastsTheTimeoutsOfItsRole(t *testing.T) {
	// Only the check of the books reads the first table, and only the comparison with the provider the second.
	for _, table := range []string{"order_items", "discrepancies"} {
		t.Run(table, func(t *testing.T) {
			w := NewWorld(t)
			a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
			a.Pay("K", a.Account(), 100, sandbox.MethodOK).Is(201)
			a.Order(100)
			a.Stop()
			emptyProvider := w.StartSandbox(sandbox.Config{})
			release := w.Hold("LOCK payments." + table)
			for _, timeout := range Value[[]string](w.DB, `SELECT array_agg(name) FROM pg_settings
				WHERE name IN ('statement_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout')`) {
				w.SetDefault(timeout, "2s")
			}
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				exits(t, 1, "moved no money.*\n.*wrong in 1 places\n", "audit --provider",
					"DATABASE_URL="+w.Role("read"), "SEKALI_PROVIDER=sandbox", "SEKALI_PROVIDER_URL="+emptyProvider.URL)
			}()
			Eventually(t, "the audit to wait for longer than its timeouts", func() bool {
				return t.Failed() || w.Count(`pg_stat_activity WHERE datname = current_database()
					AND wait_event_type = 'Lock' AND query_start < now() - interval '2.5 seconds'`) > 0
			})
			release()
			<-ended
		})
	}
}

func TestAuditDoesNotPassBooksThatRowLevelSecurityHides(t *testing.T) {
	w := NewWorld(t)
	w.Damaged = true
	w.Tenant("other")
	w.Exec("INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, balance) VALUES ('other', gen_random_uuid(), 'A', 'IDR', false, 5)")
	for _, table := range []string{"accounts", "tenants"} {
		w.Exec("ALTER TABLE payments." + table + " ENABLE ROW LEVEL SECURITY")
		w.Exec("CREATE POLICY one ON payments." + table + " TO " + w.RoleName("read") + " USING (tenant_id = 'acme')")
		exits(t, 2, "could not be checked.*row-level security.*"+table, "audit", "DATABASE_URL="+w.Role("read"))
		exits(t, 1, "tenant other", "audit", "DATABASE_URL="+w.Owner())
		w.Exec("ALTER POLICY one ON payments." + table + " USING (true)")
	}
	exits(t, 1, "tenant other", "audit", "DATABASE_URL="+w.Role("read"))
}

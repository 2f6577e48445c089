package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// TestMain lets a test run this binary as the real command, in a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_SEKALI") != "" {
		runProcess()
		return
	}
	os.Exit(Main(m))
}

// sekali runs the command in this process, and returns its output and the text of its error.
func sekali(t *testing.T, databaseURL string, args ...string) (out, failure string) {
	var stdout strings.Builder
	if err := run(t.Context(), append([]string{"--database-url=" + databaseURL}, args...), &stdout, io.Discard); err != nil {
		failure = err.Error()
	}
	return stdout.String(), failure
}

// expect checks a command's output and error against patterns, where "" stands for no text.
func expect(t *testing.T, databaseURL, command, out, failure string) {
	t.Helper()
	gotOut, gotFailure := sekali(t, databaseURL, strings.Fields(command)...)
	for got, pattern := range map[*string]string{&gotOut: out, &gotFailure: failure} {
		if (pattern == "" && *got != "") || !regexp.MustCompile(pattern).MatchString(*got) {
			t.Errorf("sekali %s: got %q, want %q", command, *got, pattern)
		}
	}
}

func TestServeRefusesASchemaWithTheCommandThatFixesIt(t *testing.T) {
	t.Parallel()
	db := Empty(t)
	expect(t, "", "serve", "", "DATABASE_URL is not set")
	expect(t, db.URL, "serve --retention-transfers=0s", "", "SEKALI_RETENTION_TRANSFERS")
	expect(t, db.URL, "serve", "", "Run `sekali migrate up`")
	expect(t, db.URL, "migrate up", `idempotency: version \d+ of \d+\npayments: version`, "")

	latest := Value[string](db, "UPDATE idempotency_migrations SET dirty = true RETURNING version::text")
	expect(t, db.URL, "serve", "", "`sekali migrate force idempotency "+latest+"`")
	expect(t, db.URL, "migrate status", "idempotency", "dirty")
	expect(t, db.URL, "migrate force idempotency "+latest, "version "+latest+" of "+latest, "")

	expect(t, db.URL, "migrate distribute", "", "citus extension")
	expect(t, db.URL, "serve --admin-addr=127.0.0.1:0", "", "SEKALI_ADMIN_TOKEN")
	expect(t, db.URL, "migrate down", "", "--drop-data")
	expect(t, db.URL, "audit", "in order", "")
	expect(t, db.URL, "migrate down --drop-data", `payments: version 0 of \d+\nidempotency: version 0`, "")
}

func TestTenantCommandsPrintTheKeyAlone(t *testing.T) {
	t.Parallel()
	url := New(t).URL
	const key = `^sekali_[a-z0-9]{26}\n$`
	expect(t, url, "tenant create shop", key, "")
	expect(t, url, "tenant create shop", "", "has that name already")
	expect(t, url, "dev --addr=127.0.0.1:0 --data-dir="+t.TempDir(), "", "has tenants of its own")
	expect(t, url, "tenant create a/b", "", "cannot name a tenant")
	expect(t, url, "tenant rotate shop --grace=1h", key, "")
	expect(t, url, "tenant list", `shop +2 `, "")
	expect(t, url, "tenant revoke shop", "", "")
	expect(t, url, "tenant list", `shop +0 `, "")
	expect(t, url, "tenant rotate other", "", `no tenant "other"`)
}

func TestKeysAreMadeRotatedAndRevokedOneAtATime(t *testing.T) {
	t.Parallel()
	url := New(t).URL
	expect(t, url, "tenant create shop", "^sekali_", "")
	expect(t, url, "tenant key create shop finance --scope=read", `^sekali_read_\w{26}\n$`, "")
	expect(t, url, "tenant key create shop finance --scope=full", "", `a key named "finance" already`)
	expect(t, url, "tenant key create shop till", "", "--scope")
	expect(t, url, "tenant key create shop till --scope=admin", "", "must be one of")
	expect(t, url, "tenant key create shop a/b --scope=read", "", "letters, digits")
	expect(t, url, "tenant key create other till --scope=read", "", `no tenant "other"`)
	expect(t, url, "tenant rotate shop --key=finance --grace=1h", "^sekali_read_", "")
	expect(t, url, "tenant rotate shop --key=till", "", `no valid key named "till"`)

	var out, notes strings.Builder
	Must(t, run(t.Context(), []string{"--database-url=" + url, "tenant", "rotate", "shop"}, &out, &notes))
	Equal(t, "what rotate prints", strings.Count(out.String(), "_"), 1)
	Equal(t, "what it notes", notes.String(), "The key finance, whose scope is read, is still valid.\n")
	expect(t, url, "tenant key list shop", `ENDS\nfinance +read +\S+ +20\S+\nfinance +read +\S+ +never\ndefault +full +\S+ +never\n$`, "")
	expect(t, url, "tenant key revoke shop finance", "", "")
	expect(t, url, "tenant key revoke shop finance", "", "no valid key")
	expect(t, url, "tenant key list shop", `ENDS\ndefault +full +\S+ +never\n$`, "")
}

func TestAuditFailsAndNamesTheRow(t *testing.T) {
	t.Parallel()
	db := New(t)
	sekali(t, db.URL, "tenant", "create", "shop")
	db.Exec("INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, balance) VALUES ('shop', gen_random_uuid(), 'A', 'IDR', false, 5)")
	expect(t, db.Role("read"), "audit", `^tenant shop: acct_\w+ .*balance 5, entries 0`, "wrong")
}

// dev is sekali dev, in a process of its own, outside the checkout and with its own PostgreSQL.
type dev struct {
	*exec.Cmd
	requests []string // as it printed them
	console  string
}

func startDev(t *testing.T, dir string, flags ...string) dev {
	self, err := os.Executable()
	Must(t, err)
	d := dev{Cmd: exec.Command(self, append([]string{"dev", "--addr=127.0.0.1:0", "--data-dir=" + dir}, flags...)...)}
	var stderr strings.Builder
	d.Dir, d.Stderr, d.Env = t.TempDir(), &stderr, append(os.Environ(), "RUN_AS_SEKALI=1", "DATABASE_URL=")
	stdout, err := d.StdoutPipe()
	Must(t, err)
	Must(t, d.Start())
	t.Cleanup(func() { _ = d.Process.Signal(syscall.SIGTERM); _ = d.Wait() })

	var welcome string
	for lines := bufio.NewScanner(stdout); !strings.Contains(welcome, "Ctrl-C"); welcome += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("dev ended with %v: %s", d.Wait(), &stderr)
		}
	}
	d.requests = regexp.MustCompile(`(?ms)^curl .*?\n\n`).FindAllString(welcome, -1)
	d.console = regexp.MustCompile(`http://admin:\S+`).FindString(welcome)
	return d
}

// paste runs one of the printed requests in a shell, and reports whether the answer holds want.
func (d dev) paste(t *testing.T, n int, want string) bool {
	out, err := exec.Command("sh", "-c", d.requests[n]).Output()
	Must(t, err)
	return strings.Contains(string(out), want)
}

func TestDevPrintsRequestsThatMoveMoneyOnceAcrossRestarts(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "with space")
	pidFile := filepath.Join(dir, "postgres", "cluster", "postmaster.pid")
	postgresIsGone := func() bool { _, err := os.Stat(pidFile); return os.IsNotExist(err) }
	const transfer, balance, payment, replayed = 0, 1, 2, "Idempotent-Replayed: true"

	d := startDev(t, dir)
	Equal(t, "the first is a replay", d.paste(t, transfer, replayed), false)
	Equal(t, "the second is a replay", d.paste(t, transfer, replayed), true)
	Equal(t, "the payment is made", d.paste(t, payment, "201 Created"), true)
	key, err := os.Stat(filepath.Join(dir, "api-key"))
	Must(t, err)
	Equal(t, "the key file's mode", key.Mode(), 0o600)
	Must(t, d.Process.Signal(syscall.SIGTERM))
	Must(t, d.Wait())
	Equal(t, "PostgreSQL has stopped", postgresIsGone(), true)

	d = startDev(t, dir)
	Equal(t, "it replays after a restart", d.paste(t, transfer, replayed), true)
	Equal(t, "the money moved once", d.paste(t, balance, `"balance":"125000.00"`), true)
	Eventually(t, "the payment to settle", func() bool { return d.paste(t, payment, `"status":"succeeded"`) })
	books, err := os.ReadFile(filepath.Join(dir, "sandbox.jsonl"))
	Must(t, err)
	Equal(t, "charges", strings.Count(string(books), "\n"), 1)
	if runtime.GOOS == "linux" {
		Must(t, d.Process.Kill())
		Eventually(t, "PostgreSQL to follow its parent", postgresIsGone)
	}
}

func TestDemoShowsRealAnswersAndTheConsoleItsTimeline(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expect(t, "", "demo --data-dir="+dir, "", "start `sekali dev` first")
	d := startDev(t, dir, "--provider-timeout=4s", "--wait=3s")
	story, failure := sekali(t, "", "demo", "--data-dir="+dir)
	Equal(t, "error", failure, "")
	key := regexp.MustCompile(`(?s)Replayed: true.*125000.00 IDR. Charges at the provider: 1.*no answer.*250000.00 IDR. Charges at the provider: 2.*` +
		`IDEMPOTENCY_KEY_REUSED.*250000.00.*202 Accepted.*325000.00 IDR. Charges at the provider: 3.*(demo-\w+-timeout)`).FindStringSubmatch(story)
	if key == nil {
		t.Fatal(story)
	}
	page, err := exec.Command("curl", "--silent", d.console+"?q="+key[1]).Output()
	Must(t, err)
	Equal(t, "the verdict", strings.Contains(string(page), "Charged once: 75,000.00 IDR."), true)
}

func TestWebhookCommands(t *testing.T) {
	w := NewWorld(t)
	url, a := w.URL, w.Start()
	a.Order(1)
	event := a.Get("/v1/events").Field("data.0.id")
	a.Stop()
	expect(t, url, "webhook resend acme "+event, "", "no webhook")
	expect(t, url, "webhook set acme shop.example/hook", "", "https://")
	expect(t, url, "webhook set other http://127.0.0.1:1", "", `no tenant "other"`)
	secret, _ := sekali(t, url, "webhook", "set", "acme", "http://127.0.0.1:1/a")
	expect(t, url, "webhook set acme http://127.0.0.1:1/b", "^"+regexp.QuoteMeta(secret)+"$", "")
	rotated, _ := sekali(t, url, "webhook", "rotate", "acme")
	Equal(t, "a new secret", strings.HasPrefix(rotated, "whsec_") && rotated != secret, true)

	expect(t, url, "webhook resend acme evt_unknown", "", "no event")
	expect(t, url, "webhook resend acme", "", "either")
	expect(t, url, "webhook resend acme --since=1h", "again: 1", "")
	expect(t, url, "webhook resend acme "+event, "again: 1", "")
	Equal(t, "events due", w.Count("payments.deliveries WHERE deliver_at IS NOT NULL"), 1)
	expect(t, url, "webhook remove acme", "", "")
	Equal(t, "endpoints", w.Count("payments.webhook_endpoints"), 0)
	expect(t, url, "webhook set acme http://127.0.0.1:1/c", "^"+regexp.QuoteMeta(rotated)+"$", "")
}

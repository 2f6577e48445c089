//go:build languages

// Package languages tests the PHP and Java services. It needs Debian's packages, which `make test-examples` names.
package languages

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency/idemtest"

	"example.com/premiums/internal/testdb"
)

func TestPHP(t *testing.T) {
	check(t, func(db *url.URL, port string) (command, env []string) {
		password, _ := db.User.Password()
		return []string{"php", "-q", "-S", "127.0.0.1:" + port, "php/index.php"}, []string{
			"PHP_CLI_SERVER_WORKERS=4", "PGHOST=" + db.Hostname(), "PGPORT=" + db.Port(), "PGDATABASE=" + db.Path[1:],
			"PGUSER=" + db.User.Username(), "PGPASSWORD=" + password, "PGSSLMODE=disable",
		}
	})
}

func TestJava(t *testing.T) {
	check(t, func(db *url.URL, port string) (command, env []string) {
		password, _ := db.User.Password()
		jars := "/usr/share/java/" + strings.Join([]string{"postgresql", "jackson-core", "jackson-annotations", "jackson-databind"}, ".jar:/usr/share/java/") + ".jar"
		login := url.Values{"user": {db.User.Username()}, "password": {password}, "sslmode": {"disable"}}
		return []string{"java", "-cp", jars, "java/Payments.java"}, []string{"PORT=" + port, "JDBC_URL=jdbc:postgresql://" + db.Host + db.Path + "?" + login.Encode()}
	})
}

func check(t *testing.T, describe func(db *url.URL, port string) (command, env []string)) {
	db := idemtest.NewDB(t)
	table, err := os.ReadFile("premiums.sql")
	testdb.Must(t, err)
	db.Exec(string(table))
	service := start(t, db, describe)

	idemtest.Check(t, db, service, idemtest.Endpoint{
		Path:        "/api/payments",
		Body:        `{"policyNumber": "P-001", "amount": 250000}`,
		ChangedBody: `{"policyNumber": "P-001", "amount": 300000}`,
		Count:       "SELECT count(*) FROM premiums",
	})

	db.Exec("SELECT idempotency.cancel('demo', 'POST /api/payments', 'given up')")
	for _, c := range []struct{ key, body, want string }{
		{"", `{"policyNumber": "P-001", "amount": 5}`, "400 Send an Idempotency-Key"},
		{"k", `{"policyNumber": "P-001", "amount": 5.5}`, "400 Send JSON"},
		{"k", `"P-001"`, "400 Send JSON"},
		{"k", `{`, "400 Send JSON"},
		{"k", `{"policyNumber": "P-001", "amount": 5}`, "201"},
		{"k", `{"amount":5,"policyNumber":"P-001"}`, "201"},
		{"given up", `{"policyNumber": "P-001", "amount": 5}`, "422 This Idempotency-Key was cancelled"},
	} {
		req, res := httptest.NewRequest(http.MethodPost, "/api/payments", strings.NewReader(c.body)), httptest.NewRecorder()
		req.Header.Set("Idempotency-Key", c.key)
		service.ServeHTTP(res, req)
		if got := fmt.Sprint(res.Code, " ", strings.TrimPrefix(res.Body.String(), `{"detail":"`)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q %s: got %s", c.key, c.body, got)
		}
	}
	testdb.Equal(t, "premiums of 5", db.Count("SELECT count(*) FROM premiums WHERE amount = 5"), 1)
}

// start runs a service until the test ends, and returns a handler that passes requests on to it.
func start(t *testing.T, db *idemtest.DB, describe func(db *url.URL, port string) (command, env []string)) http.Handler {
	free := httptest.NewServer(nil)
	free.Close()
	address, err := url.Parse(free.URL)
	testdb.Must(t, err)
	database, err := url.Parse(db.URL)
	testdb.Must(t, err)

	command, env := describe(database, address.Port())
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = append(os.Environ(), env...), t.Output(), &syscall.SysProcAttr{Setpgid: true}
	testdb.Must(t, cmd.Start())
	t.Cleanup(func() { _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait() }) // with PHP's workers
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address.Host); err == nil {
			_ = conn.Close()
			return httputil.NewSingleHostReverseProxy(address)
		}
	}
	t.Fatalf("%s did not listen", command[0])
	return nil
}

package apitest

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// PaymentBody returns the body of a payment in rupiah, with any further members.
func PaymentBody(account string, amount int, method string, more ...string) string {
	return Object(append(more, fmt.Sprintf(`"account_id":%q,"amount":%d,"currency":"IDR","payment_method":%q`, account, amount, method))...)
}

// RefundBody returns the body of a refund, with any further members.
func RefundBody(payment string, amount int, more ...string) string {
	return Object(append(more, fmt.Sprintf(`"payment_id":%q,"amount":%d`, payment, amount))...)
}

// Pay sends a payment in rupiah.
func (c Client) Pay(key, account string, amount int, method string, more ...string) Response {
	c.t.Helper()
	return c.Post("/v1/payments", key, PaymentBody(account, amount, method, more...))
}

// Refund sends a refund.
func (c Client) Refund(key, payment string, amount int, more ...string) Response {
	c.t.Helper()
	return c.Post("/v1/refunds", key, RefundBody(payment, amount, more...))
}

// Age makes every lease, deadline and intent older by d, even under an attempt that is running.
func (w *World) Age(d time.Duration) {
	w.t.Helper()
	w.age(d, true)
	w.skipped.Add(int64(d))
}

// Pass lets d go by, unless an attempt is running: time must not jump under one that is alive.
func (w *World) Pass(d time.Duration) {
	w.t.Helper()
	if w.age(d, false) {
		w.skipped.Add(int64(d))
	}
}

// StepClock leaves the rows as a step of the database's clock would, while no time passes for the instances.
// A negative d is a step back.
func (w *World) StepClock(d time.Duration) {
	w.t.Helper()
	w.age(d, true)
}

// now is the instances' own clock.
func (w *World) now() time.Time { return time.Now().Add(time.Duration(w.skipped.Load())) }

func (w *World) age(d time.Duration, regardless bool) (aged bool) {
	w.t.Helper()
	ctx := context.Background()
	pgtest.Must(w.t, pgx.BeginFunc(ctx, w.Admin, func(tx pgx.Tx) error {
		// Holding the keys keeps any attempt from starting or reporting meanwhile.
		rows, _ := tx.Query(ctx, "SELECT attempting FROM idempotency.keys WHERE tenant_id = 'acme' AND intent IS NOT NULL ORDER BY key, endpoint FOR UPDATE")
		attempting, err := pgx.CollectRows(rows, pgx.RowTo[bool])
		if err != nil || (slices.Contains(attempting, true) && !regardless) {
			return err
		}
		for _, times := range [][]string{
			{"idempotency.keys", "lease_until"}, {"payments.attempts", "send_by"}, {"payments.reconciliations", "read_until", "started_at", "lease_until"},
			{"payments.payments", "created_at", "check_at", "deadline"}, {"payments.refunds", "created_at", "check_at", "deadline"},
			{"payments.payouts", "created_at", "check_at", "deadline"},
		} {
			var changes []string
			for _, column := range times[1:] { // in UTC, since Citus allows no arithmetic that depends on the time zone
				changes = append(changes, fmt.Sprintf("%s = timezone('UTC', timezone('UTC', %[1]s) - $1::interval)", column))
			}
			if _, err := tx.Exec(ctx, "UPDATE "+times[0]+" SET "+strings.Join(changes, ", ")+" WHERE tenant_id IN ('acme', '')", d); err != nil {
				return err
			}
		}
		aged = true
		return nil
	}))
	return aged
}

// Retry sends a request as a good client does, a minute apart, until its answer is final.
func (w *World) Retry(send func() Response) (r Response) {
	w.t.Helper()
	pgtest.Eventually(w.t, "a final answer", func() bool {
		switch r = send(); r.Status {
		case http.StatusAccepted, http.StatusConflict, http.StatusServiceUnavailable:
			w.Pass(time.Minute)
			return false
		}
		return true
	})
	return r
}

// Await reads a payment or refund, with step going by between reads, until it has a status.
func (w *World) Await(c Client, path, status string, step time.Duration) (r Response) {
	w.t.Helper()
	pgtest.Eventually(w.t, path+" to be "+status, func() bool {
		if r = c.Get(path); r.Field("status") == status {
			return true
		}
		if step > 0 && w.Count("idempotency.keys WHERE lease_until < now()")+w.Count("payments.intents WHERE check_at < now()") == 0 {
			w.Pass(step)
		}
		return false
	})
	return r
}

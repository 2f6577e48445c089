package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/sekali/sekali/db/idempotency"
)

const schema = "CREATE TABLE IF NOT EXISTS trips (id text PRIMARY KEY, flight text, hotel text, charge text)"

// recordTrip commits with the request's key, before any call is made. The trip's id is the intent.
func recordTrip(ctx context.Context, tx *idempotency.Tx) (id string, _ idempotency.Answer, err error) {
	err = tx.QueryRow(ctx, "INSERT INTO trips VALUES (gen_random_uuid()) RETURNING id").Scan(&id)
	return id, idempotency.Answer{}, err
}

// steps books a trip. Each step calls the supplier, saves its confirmation, and names the next step.
// After a crash the engine resumes at the first step that has not committed.
var steps = map[string]struct{ path, save, next string }{
	"":       {"/flights", "UPDATE trips SET flight = $2 WHERE id = $1", "hotel"},
	"hotel":  {"/hotels", "UPDATE trips SET hotel = $2 WHERE id = $1", "charge"},
	"charge": {"/charges", "UPDATE trips SET charge = $2 WHERE id = $1", ""},
}

// supplier is the URL of an outside service that remembers idempotency keys.
type supplier string

// prepare returns the call for one attempt at a step.
func (s supplier) prepare(_ context.Context, _ *idempotency.Tx, attempt idempotency.Attempt) (idempotency.Call, error) {
	step := steps[attempt.Step]
	return func(ctx context.Context) idempotency.Report {
		// Every attempt at this step has the same key, and no other step has it.
		confirmation, err := s.post(ctx, step.path, attempt.Key)
		if err != nil {
			slog.WarnContext(ctx, "call the supplier", "trip", attempt.Intent, "error", err)
			return idempotency.Report{} // nothing was learned, so the step is attempted again
		}
		return idempotency.Report{NextStep: step.next, Settle: func(ctx context.Context, tx *idempotency.Tx) error {
			_, err := tx.Exec(ctx, step.save, attempt.Intent, confirmation)
			return err
		}}
	}, nil
}

// describeTrip answers 202 until the last step has committed. The 201 is stored and replayed.
func describeTrip(ctx context.Context, tx *idempotency.Tx, _, id string) (idempotency.Answer, error) {
	answer := idempotency.Answer{ContentType: "text/plain"}
	err := tx.QueryRow(ctx, `
		SELECT CASE WHEN charge IS NULL THEN 202 ELSE 201 END, concat_ws(' ', flight, hotel, charge)
		FROM trips WHERE id = $1`, id).Scan(&answer.Status, &answer.Body)
	return answer, err
}

func (s supplier) post(ctx context.Context, path, key string) (confirmation string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, string(s)+path, nil)
	if err != nil {
		return "", err
	}
	req.Header.Set("Idempotency-Key", key)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return "", fmt.Errorf("POST %s answered %s", path, res.Status)
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, 1024))
	return string(body), err
}

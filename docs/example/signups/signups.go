package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river"

	"example.com/premiums/signups/signupdb"
	"github.com/sekali/sekali/db/idempotency"
)

type service struct {
	queries *signupdb.Queries
	jobs    *river.Client[pgx.Tx]
}

// signUp passes tx to sqlc, River and pgx. The user, the job and the key commit together or not at all.
func (s service) signUp(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
	ctx, q := r.Context(), s.queries.WithTx(tx)
	id, err := q.CreateUser(ctx, r.FormValue("email"))
	if err != nil {
		return err
	}
	if _, err := s.jobs.InsertTx(ctx, tx, welcome{UserID: id}, nil); err != nil {
		return err
	}

	// BeginFunc makes a savepoint, so a nickname that is taken does not fail the sign-up.
	err = pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error {
		return s.queries.WithTx(tx).SetNickname(ctx, signupdb.SetNicknameParams{ID: id, Nickname: r.FormValue("nickname")})
	})
	if err != nil && !violates(err, "users_have_different_nicknames") {
		return err
	}

	switch seats, err := q.TakeSeat(ctx, r.FormValue("team")); {
	case err != nil:
		return err
	case seats == 0: // the refusal undoes the user and the job
		http.Error(w, "the team has no free seat", http.StatusUnprocessableEntity)
		return nil
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusCreated)
	return json.NewEncoder(w).Encode(map[string]int64{"id": id})
}

func violates(err error, constraint string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.ConstraintName == constraint
}

// welcome is the job that greets a new user.
type welcome struct {
	UserID int64 `json:"user_id"`
}

func (welcome) Kind() string { return "welcome" }

// sendWelcome runs after the commit, so it may do what a rollback cannot undo, such as send an email.
func sendWelcome(ctx context.Context, job *river.Job[welcome]) error {
	slog.InfoContext(ctx, "welcome", "user", job.Args.UserID)
	return nil
}

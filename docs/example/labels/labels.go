package main

import (
	"context"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
)

type parcel struct {
	Order string `json:"order"`
	City  string `json:"city"`
}

type label struct {
	Tracking string `json:"tracking"`
}

// buyLabel is the whole route. The courier gets the same key in every attempt, and Settle commits once.
func buyLabel(c courier) idemhttp.Outside[parcel, label] {
	return idemhttp.Outside[parcel, label]{
		Timeout: 2 * time.Second,
		Call: func(ctx context.Context, key string, p parcel) (label, error) {
			tracking, err := c.buy(ctx, key, p.City)
			return label{tracking}, err
		},
		Settle: func(ctx context.Context, tx *idempotency.Tx, p parcel, l label) error {
			_, err := tx.Exec(ctx, "INSERT INTO labels VALUES ($1, $2)", p.Order, l.Tracking)
			return err
		},
	}
}

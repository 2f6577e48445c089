// Command consumer ships each order of a NATS JetStream stream once, though a message may be delivered again.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/migrator"
)

func main() {
	log.Fatal(consume(context.Background(), os.Getenv("DATABASE_URL"), os.Getenv("NATS_URL"), jetstream.Msg.Ack))
}

// consume handles the messages of the consumer "shipping" of the stream "ORDERS", and calls acknowledge after each commit.
func consume(ctx context.Context, databaseURL, natsURL string, acknowledge func(jetstream.Msg) error) error {
	if err := migrator.Idempotency.Up(ctx, databaseURL); err != nil {
		return err
	}
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	if _, err := pool.Exec(ctx, "CREATE TABLE IF NOT EXISTS shipments (order_id text NOT NULL)"); err != nil {
		return err
	}
	// Keys must outlast the stream's messages.
	engine, err := idempotency.New(pool, idempotency.Config{Retention: 7 * 24 * time.Hour})
	if err != nil {
		return err
	}
	go engine.Sweep(ctx)

	connection, err := nats.Connect(natsURL)
	if err != nil {
		return err
	}
	defer connection.Close()
	streams, err := jetstream.New(connection)
	if err != nil {
		return err
	}
	shipping, err := streams.Consumer(ctx, "ORDERS", "shipping")
	if err != nil {
		return err
	}
	consuming, err := shipping.Consume(func(message jetstream.Msg) {
		err := ship(ctx, engine, message)
		if err == nil {
			err = acknowledge(message)
		}
		if err != nil { // the message will be delivered again
			slog.ErrorContext(ctx, "ship an order", "error", err)
		}
	})
	if err != nil {
		return err
	}
	defer consuming.Stop()
	<-ctx.Done()
	return ctx.Err()
}

func ship(ctx context.Context, engine *idempotency.Engine, message jetstream.Msg) error {
	stored, err := message.Metadata()
	if err != nil {
		return err
	}
	// The publisher's id also covers a message that was published twice. The time tells apart the sequence
	// numbers of a stream that was made again.
	key := cmp.Or(message.Headers().Get(jetstream.MsgIDHeader), fmt.Sprint(stored.Sequence.Stream, "@", stored.Timestamp.UnixNano()))
	_, err = engine.Once(ctx, idempotency.Request{Scope: stored.Stream, Endpoint: "ship", Key: key}, func(ctx context.Context, tx *idempotency.Tx) error {
		_, err := tx.Exec(ctx, "INSERT INTO shipments VALUES ($1)", string(message.Data()))
		return err
	})
	return err
}

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/premiums/internal/testdb"
)

// With DIE_BEFORE_ACK set, the test's binary is a consumer that is killed once its first message has committed.
func TestMain(m *testing.M) {
	if os.Getenv("DIE_BEFORE_ACK") == "" {
		os.Exit(m.Run())
	}
	log.Fatal(consume(context.Background(), os.Getenv("DATABASE_URL"), os.Getenv("NATS_URL"), func(jetstream.Msg) error {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	}))
}

func TestConsumerKilledBetweenItsCommitAndItsAcknowledgementShipsOnce(t *testing.T) {
	ctx, db := t.Context(), testdb.New(t)
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	testdb.Must(t, err)
	broker.Start()
	defer broker.Shutdown()
	testdb.Equal(t, "NATS is ready", broker.ReadyForConnections(time.Minute), true)

	connection, err := nats.Connect(broker.ClientURL())
	testdb.Must(t, err)
	defer connection.Close()
	streams, err := jetstream.New(connection)
	testdb.Must(t, err)
	orders, err := streams.CreateStream(ctx, jetstream.StreamConfig{Name: "ORDERS", Subjects: []string{"orders"}})
	testdb.Must(t, err)
	shipping, err := orders.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: "shipping", AckWait: time.Second})
	testdb.Must(t, err)
	for _, order := range []string{"A-17", "A-18"} {
		_, err = streams.Publish(ctx, "orders", []byte(order))
		testdb.Must(t, err)
	}
	const shipped = "SELECT string_agg(order_id, ' ' ORDER BY order_id) FROM shipments"
	acknowledged := func() uint64 {
		info, err := shipping.Info(ctx)
		testdb.Must(t, err)
		return info.AckFloor.Stream
	}

	doomed := exec.CommandContext(ctx, os.Args[0])
	doomed.Env = append(os.Environ(), "DIE_BEFORE_ACK=1", "DATABASE_URL="+db.URL, "NATS_URL="+broker.ClientURL())
	output, err := doomed.CombinedOutput()
	testdb.Equal(t, "how the first consumer ended", fmt.Sprint(err, string(output)), "signal: killed")
	testdb.Equal(t, "what it shipped, and what it acknowledged", fmt.Sprint(db.Text(shipped), " ", acknowledged()), "A-17 0")

	go consume(ctx, db.URL, broker.ClientURL(), jetstream.Msg.Ack) //nolint:errcheck // it ends with the test
	for deadline := time.Now().Add(time.Minute); acknowledged() < 2 && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	testdb.Equal(t, "what both shipped, and what they acknowledged", fmt.Sprint(db.Text(shipped), " ", acknowledged()), "A-17 A-18 2")
}

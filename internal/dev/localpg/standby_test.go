package localpg_test

import (
	"context"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/dev/localpg"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestOnlyTheStandbyCanConfirmACommit(t *testing.T) {
	primary, stop, err := localpg.StartTemp(t.Context(), localpg.Config{Bin: os.Getenv("SEKALI_POSTGRES_BIN"), Settings: []string{"fsync=off"}})
	Must(t, err)
	defer stop()
	_, stopStandby, err := primary.StartStandby(t.Context())
	Must(t, err)
	defer stopStandby()

	ctx, cancel := context.WithCancel(t.Context())
	archiver := primary.Client(ctx, "pg_receivewal", "--synchronous", "--directory="+t.TempDir())
	Must(t, archiver.Start())
	defer func() { cancel(); _ = archiver.Wait() }()

	conn, err := pgx.Connect(ctx, primary.URL)
	Must(t, err)
	defer conn.Close(ctx)
	var states string
	Eventually(t, "both to stream, and one to be synchronous", func() bool {
		var ready bool
		Must(t, conn.QueryRow(ctx, `
			SELECT count(*) = 2 AND bool_or(sync_state = 'sync'), coalesce(string_agg(application_name || ' ' || sync_state, ', ' ORDER BY application_name), '')
			FROM pg_stat_replication WHERE state = 'streaming' AND flush_lsn IS NOT NULL`).Scan(&ready, &states))
		return ready
	})
	Equal(t, "replication clients", states, "pg_receivewal async, standby sync")
}

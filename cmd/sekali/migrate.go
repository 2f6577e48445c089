package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/internal/database"
)

type migrateCommand struct {
	Up         migrateUpCommand         `cmd:"" help:"Apply the migrations that the database lacks, and the roles' grants."`
	Down       migrateDownCommand       `cmd:"" help:"Undo migrations, dropping their data."`
	Status     migrateStatusCommand     `cmd:"" help:"Show each track's version."`
	Force      migrateForceCommand      `cmd:"" help:"Record a track's version without running anything, to fix a dirty one."`
	Distribute migrateDistributeCommand `cmd:"" help:"On Citus, shard the tables by tenant, keeping their data."`
}

type trackFlag struct {
	Track string `default:"all" enum:"all,idempotency,payments" help:"The track: ${enum}."`
}

func (f trackFlag) tracks() []migrator.Track {
	if f.Track == "all" {
		return database.Tracks
	}
	return []migrator.Track{migrator.Track(f.Track)}
}

// migrate runs step on each track, and shows where that leaves them.
func (a *app) migrate(ctx context.Context, tracks []migrator.Track, step func(migrator.Track) error) error {
	return a.withPool(ctx, func(pool *pgxpool.Pool) error {
		for _, track := range tracks {
			if err := step(track); err != nil {
				return database.Advise(err)
			}
			status, err := track.Status(ctx, pool)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.out, "%s: version %d of %d\n", track, status.Version, track.Latest())
			switch {
			case status.Dirty && status.Version > track.Latest(): // only that release can finish or force it
				fmt.Fprintf(a.out, "%s: a newer release's migration is running, or was interrupted\n", track)
			case status.Dirty:
				return database.Advise(&migrator.DirtyError{Track: track, Version: status.Version})
			}
		}
		return nil
	})
}

type migrateUpCommand struct {
	Only trackFlag `embed:""`
}

func (c *migrateUpCommand) Run(ctx context.Context, a *app) error {
	return a.migrate(ctx, c.Only.tracks(), func(t migrator.Track) error { return t.Up(ctx, a.databaseURL) })
}

type migrateDownCommand struct {
	Only     trackFlag `embed:""`
	To       uint      `help:"The version to stop at, with --track (default: remove the track)." placeholder:"VERSION"`
	DropData bool      `help:"Confirm that the data is to be lost."`
}

func (c *migrateDownCommand) Run(ctx context.Context, a *app) error {
	tracks := slices.Clone(c.Only.tracks())
	slices.Reverse(tracks)
	switch {
	case !c.DropData:
		return errors.New("migrate down drops tables with their data; add --drop-data if you mean it")
	case c.To > 0 && len(tracks) > 1:
		return errors.New("--to needs --track, since each track has its own versions")
	}
	return a.migrate(ctx, tracks, func(t migrator.Track) error { return t.DownTo(ctx, a.databaseURL, c.To) })
}

type migrateStatusCommand struct {
	Only trackFlag `embed:""`
}

func (c *migrateStatusCommand) Run(ctx context.Context, a *app) error {
	return a.migrate(ctx, c.Only.tracks(), func(migrator.Track) error { return nil })
}

type migrateForceCommand struct {
	Track   migrator.Track `arg:"" enum:"idempotency,payments" help:"The track: ${enum}."`
	Version uint           `arg:"" help:"The last migration that is wholly applied; 0 for none."`
}

func (c *migrateForceCommand) Run(ctx context.Context, a *app) error {
	return a.migrate(ctx, []migrator.Track{c.Track}, func(t migrator.Track) error { return t.Force(ctx, a.databaseURL, c.Version) })
}

type migrateDistributeCommand struct{}

func (*migrateDistributeCommand) Run(ctx context.Context, a *app) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error {
		err := database.Distribute(ctx, pool)
		if err == nil {
			fmt.Fprintln(a.out, "Both tracks are sharded by tenant.")
		}
		return err
	})
}

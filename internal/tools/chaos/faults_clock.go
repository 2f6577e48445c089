package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sekali/sekali/internal/pace"
)

// clockLag is how long PostgreSQL's processes may disagree after a step. Each reads the offset once a second.
const clockLag = time.Second

// clock is the time that the harness's own PostgreSQL sees. It runs with libfaketime, which adds the offset in a file
// to the machine's time. No other process is affected.
type clock struct {
	busy   sync.Mutex // is held during a step
	offset *os.File
}

// fakeClock gives the rig a clock, and returns the environment that makes PostgreSQL use it.
func (r *rig) fakeClock() (env []string, err error) {
	var libraries []string
	for _, folder := range []string{"/usr/lib/*-linux-gnu*", "/usr/lib*", "/usr/local/lib"} {
		found, _ := filepath.Glob(folder + "/faketime/libfaketime.so.1") // only a bad pattern fails
		libraries = append(libraries, found...)
	}
	if len(libraries) == 0 {
		return nil, errors.New("stepping the database's clock needs libfaketime.so.1, which is not installed: " +
			"install the package libfaketime, or leave those faults out with --steady-clock")
	}
	offset, err := os.CreateTemp("", "sekali-clock-") // not in r.dir, since PostgreSQL may run as another user
	if err != nil {
		return nil, err
	}
	r.clock, r.undos = &clock{offset: offset}, append(r.undos, func() { _, _ = offset.Close(), os.Remove(offset.Name()) })
	return []string{
		"LD_PRELOAD=" + libraries[0], "FAKETIME_TIMESTAMP_FILE=" + offset.Name(),
		"FAKETIME_CACHE_DURATION=0", "FAKETIME_DONT_FAKE_MONOTONIC=1", "NO_FAKE_STAT=1",
	}, errors.Join(offset.Chmod(0o644), r.clock.set(0))
}

// set writes the offset over the last one, at the same length, so that the file is never empty.
func (c *clock) set(offset time.Duration) error {
	_, err := c.offset.WriteAt(fmt.Appendf(nil, "%+08d\n", offset/time.Second), 0)
	return err
}

// stepClock puts the clock ahead if direction is 1, or behind if it is -1, and later puts it right. A step is 4 to 12 s, so
// it outlasts a lease. The audit reports what is dated over a minute ahead, so a step must stay below that.
func stepClock(direction time.Duration) func(context.Context, *instance, time.Duration) error {
	return func(ctx context.Context, in *instance, d time.Duration) error {
		by := direction * (4*time.Second + 3*d).Truncate(time.Second)
		return in.rig.withClockOff(ctx, by, func() { pace.Sleep(ctx, d/2) })
	}
}

// withClockOff calls during while the database's clock is wrong. It misses if the database is down, and cannot show its time.
func (r *rig) withClockOff(ctx context.Context, by time.Duration, during func()) (err error) {
	r.clock.busy.Lock()
	defer r.clock.busy.Unlock()
	began := time.Now()
	if err := r.clock.set(by); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, r.clock.set(0))
		r.history.StepClock(began, time.Now().Add(clockLag+by))
	}()
	pace.Sleep(ctx, clockLag)

	var shown time.Time
	asked := time.Now()
	if r.scanRow(ctx, "SELECT now()", &shown) != nil {
		return errMissed
	}
	if shown.Before(asked.Add(by)) || shown.After(time.Now().Add(by)) {
		return fmt.Errorf("libfaketime should have moved PostgreSQL's clock by %v, and moved it by %v", by, shown.Sub(asked))
	}
	during()
	return nil
}

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sekali/sekali/internal/pace"
)

// A slow reader takes readSize bytes at a time, and pauses before each: 40 KiB a second.
const readSize, readPause = 4 << 10, 100 * time.Millisecond

type slowReader struct {
	io.Reader
	ctx context.Context
}

func (r slowReader) Read(p []byte) (int, error) {
	if !pace.Sleep(r.ctx, readPause) {
		return 0, r.ctx.Err()
	}
	return r.Reader.Read(p[:min(len(p), readSize)])
}

// likeASlowLink gives a socket small packets and a small window. With loopback's own, the kernel would
// take a whole page from the server at once.
func likeASlowLink(_, _ string, conn syscall.RawConn) (err error) {
	controlErr := conn.Control(func(fd uintptr) {
		err = errors.Join(syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1400),
			syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4*readSize))
	})
	return errors.Join(controlErr, err)
}

// measureSlowReaders has every client read pages of the largest orders slowly, and then stops the server
// while they go on. A client that is refused or cut off tries again a second later.
func (r *run) measureSlowReaders(ctx context.Context) error {
	for _, c := range r.callers {
		if err := r.createLargeOrders(ctx, c); err != nil {
			return err
		}
	}
	var (
		readers sync.WaitGroup
		pages   atomic.Int64
	)
	reading, stop := context.WithCancel(ctx)
	r.dialer.Control = likeASlowLink
	for i := range r.connections {
		readers.Go(func() {
			for again := true; again; again = pace.Sleep(reading, time.Second) {
				c, err := r.dial(reading, r.callers[i%len(r.callers)])
				if err != nil {
					continue
				}
				c.replies = bufio.NewReader(slowReader{c.conn, reading})
				if err := c.get("/v1/orders?limit=200"); errors.Is(err, errUnavailable) {
					r.refused.Add(1)
				} else if c.status == http.StatusOK {
					pages.Add(1)
				}
				_ = c.conn.Close() // nothing is left to send
			}
		})
	}
	pace.Sleep(ctx, r.duration)
	r.peakMiB = peakMiB(r.process.Pid)
	signalled := time.Now()
	err := r.process.Stop()
	r.drain = time.Since(signalled).Seconds()
	stop()
	readers.Wait()
	r.summary = fmt.Sprintf("peak %.0f MiB, SIGTERM took %.1f s; %d pages were begun and %d refused", r.peakMiB, r.drain, pages.Load(), r.refused.Load())
	if pages.Load() == 0 {
		return errors.Join(err, errors.New("no page was served"))
	}
	return err
}

func (r *run) createLargeOrders(ctx context.Context, tenant caller) error {
	c, err := r.dial(ctx, tenant)
	if err != nil {
		return err
	}
	item := fmt.Sprintf(`,{"sku":"%s","quantity":1,"unit_price":1000}`, strings.Repeat("s", 128))
	for n := 0; n < 10 && err == nil; n++ {
		err = c.post("/v1/orders", `{"currency":"IDR","items":[%s]}`, strings.Repeat(item, 1000)[1:])
	}
	return errors.Join(err, c.conn.Close())
}

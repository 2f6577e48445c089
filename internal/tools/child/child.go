// Package child runs a server as a child process, for the benchmark and the fault
// harness.
package child

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/sekali/sekali/internal/dev/localpg"
)

// Process is a server that is listening on Addr.
type Process struct {
	*os.Process
	Addr string

	exited chan struct{}
	err    error
}

// Serve starts cmd with its address in the environment variable addrName, and
// returns once it listens. An empty addr picks a free one on loopback.
func Serve(ctx context.Context, cmd *exec.Cmd, addrName, addr string) (_ *Process, err error) {
	if addr == "" {
		if addr, err = FreeAddr(); err != nil {
			return nil, err
		}
	}
	cmd.Env = append(cmd.Environ(), addrName+"="+addr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{Process: cmd.Process, Addr: addr, exited: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	for giveUp := time.After(time.Minute); ; {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr); err == nil {
			return p, conn.Close()
		}
		select {
		case <-p.exited:
			return nil, fmt.Errorf("%v ended before it listened: %w", cmd.Args, p.err)
		case <-giveUp:
			return nil, errors.Join(fmt.Errorf("%v did not listen", cmd.Args), p.End(os.Kill))
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// FreeAddr returns a loopback address that nothing is listening on.
func FreeAddr() (string, error) {
	port, err := localpg.FreePort()
	return "127.0.0.1:" + strconv.Itoa(port), err
}

// Stop asks the server to drain, and returns how it ended.
func (p *Process) Stop() error { return p.End(syscall.SIGTERM) }

// End sends a signal, and returns how the server ended.
func (p *Process) End(signal os.Signal) error {
	_ = p.Signal(signal) // it fails only if the server has ended already
	<-p.exited
	return p.err
}

var resident = regexp.MustCompile(`VmRSS:\s*(\d+) kB`)

// WatchMemory reads the server's resident memory each second, on Linux, until stop
// is called. The readings are in MiB.
func (p *Process) WatchMemory() (stop func() []float64) {
	stopped, readings := make(chan struct{}), make(chan []float64)
	go func() {
		var mib []float64
		for tick := time.Tick(time.Second); ; {
			select {
			case <-stopped:
				readings <- mib
				return
			case <-tick:
			}
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
			if m := resident.FindSubmatch(status); m != nil {
				kib, _ := strconv.ParseFloat(string(m[1]), 64)
				mib = append(mib, kib/1024)
			}
		}
	}()
	return func() []float64 { close(stopped); return <-readings }
}

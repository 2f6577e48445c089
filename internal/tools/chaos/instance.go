package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/child"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

// instance is one sekali serve, with a proxy on each of its connections.
type instance struct {
	name, addr                  string
	url                         string // through clients
	clients, database, provider *faultproxy.Proxy

	// premiums is the adopter's service that runs beside it, in the harness's process.
	premiums struct {
		url               string // through clients
		clients, database *faultproxy.Proxy
		stall             chan struct{} // the handler that receives from it stalls
	}

	// awaited counts the replies that clients are waiting for.
	awaited atomic.Int32

	rig *rig
	env []string

	// busy is held by the fault that is acting on process.
	busy    sync.Mutex
	process *child.Process
}

// newInstance makes the proxies, and starts the adopter's service. If databaseURL is given, both connect to it without a proxy.
func (r *rig) newInstance(name, databaseURL string) (_ *instance, err error) {
	in := &instance{name: name, rig: r}
	if in.addr, err = child.FreeAddr(); err != nil {
		return nil, err
	}
	before := func(target string) (proxy *faultproxy.Proxy, url string) {
		if err == nil {
			if proxy, url, err = faultproxy.Before(target); err == nil {
				r.undos = append(r.undos, proxy.Close)
			}
		}
		return proxy, url
	}
	var providerURL string
	in.clients, in.url = before("http://" + in.addr)
	in.provider, providerURL = before(r.sandboxURL)
	premiumsDatabaseURL := databaseURL
	if databaseURL == "" {
		in.database, databaseURL = before(r.postgres.URL)
		in.premiums.database, premiumsDatabaseURL = before(r.postgres.URL)
	}
	if err != nil {
		return nil, err
	}
	in.premiums.stall = make(chan struct{})
	premiumsURL, err := r.servePremiums(as(runRole, premiumsDatabaseURL), in.premiums.stall)
	in.premiums.clients, in.premiums.url = before(premiumsURL)
	in.env = []string{"DATABASE_URL=" + as(runRole, databaseURL), "SEKALI_PROVIDER_URL=" + providerURL}
	r.undos = append(r.undos, func() {
		if in.process != nil {
			_ = in.process.End(os.Kill)
		}
	})
	return in, err
}

// urlFor returns the service that has a path.
func (in *instance) urlFor(path string) string {
	if strings.HasPrefix(path, "/v1/") {
		return in.url
	}
	return in.premiums.url
}

// start tries again as a supervisor would, since serve ends if it cannot reach the database.
func (in *instance) start(ctx context.Context) error {
	for giveUp := time.Now().Add(2 * time.Minute); ; pace.Sleep(ctx, 200*time.Millisecond) {
		cmd, err := in.rig.server(ctx, in.name, "serve")
		if err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, in.env...)
		if in.process, err = child.Serve(ctx, cmd, "SEKALI_ADDR", in.addr); err == nil || ctx.Err() != nil || time.Now().After(giveUp) {
			return errors.Join(err, ctx.Err())
		}
	}
}

// restart drains the instance, which must end cleanly, and starts it again.
func (in *instance) restart(ctx context.Context) error {
	if err := in.process.Stop(); err != nil {
		return err
	}
	return in.start(ctx)
}

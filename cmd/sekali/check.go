package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/sekali/sekali/internal/check"
)

type checkCommand struct {
	URL         string        `arg:"" help:"The endpoint, such as http://127.0.0.1:8000/api/payments."`
	Data        string        `short:"d" help:"A body that makes one effect under each new key. {key} in it, or in the URL, stands for the key." placeholder:"BODY"`
	ChangedData string        `help:"Another valid body. Without it, the check of a changed body is skipped." placeholder:"BODY"`
	Count       string        `required:"" help:"A shell command that prints how many effects there have been." placeholder:"COMMAND"`
	Header      []string      `short:"H" sep:"none" help:"A header to send, as 'Name: value'. The Content-Type is JSON unless you give one." placeholder:"HEADER"`
	Method      string        `short:"X" default:"POST" help:"The request's method."`
	KeyHeader   string        `default:"Idempotency-Key" help:"The header that takes the key."`
	Patience    time.Duration `default:"15s" help:"How long to retry a request that gets no final answer."`
	Remote      bool          `help:"Allow an address that is not loopback. The checks make about 16 real effects."`
}

func (c *checkCommand) Run(ctx context.Context, a *app) error {
	target, err := c.target()
	if err != nil {
		return notRunError{err}
	}
	failed := 0
	err = check.Run(ctx, target, func(r check.Result) {
		if fmt.Fprint(a.out, r); r.Cause != "" {
			failed++
		}
	})
	switch {
	case err != nil:
		return notRunError{err}
	case failed > 0:
		return fmt.Errorf("%d of the checks failed", failed)
	}
	_, err = fmt.Fprintln(a.out, "The endpoint made one effect for each key. These checks cannot crash it, so make sure too that each write is in the key's transaction.")
	return err
}

func (c *checkCommand) target() (check.Target, error) {
	target := check.Target{
		Method: strings.ToUpper(c.Method), URL: c.URL, Header: http.Header{}, KeyHeader: c.KeyHeader,
		Body: c.Data, ChangedBody: c.ChangedData, Count: c.count, Patience: c.Patience,
	}
	for i, header := range c.Header {
		name, value, ok := strings.Cut(header, ":")
		if !ok || !httpguts.ValidHeaderFieldName(name) {
			return target, fmt.Errorf("--header number %d is not in the form 'Name: value'", i+1) // it may hold a secret
		}
		target.Header.Add(name, strings.TrimSpace(value))
	}
	address, err := url.Parse(c.URL)
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return target, errors.New("the endpoint must be a whole URL, such as http://127.0.0.1:8000/api/payments")
	case !c.Remote && !isLoopback(address.Hostname()):
		return target, fmt.Errorf("%s is not a loopback address, and the checks make real effects; add --remote if it is a server for testing", address.Hostname())
	case address.User != nil:
		return target, errors.New("the URL has a user's name in it; send that with --header 'Authorization: ...'")
	case !httpguts.ValidHeaderFieldName(c.KeyHeader) || !httpguts.ValidHeaderFieldName(c.Method):
		return target, errors.New("--key-header and --method each take one word, such as X-Request-Key and PUT")
	case target.Header.Get(c.KeyHeader) != "":
		return target, fmt.Errorf("the checks make their own keys; leave out the header %s", c.KeyHeader)
	case c.ChangedData == c.Data && c.Data != "":
		return target, errors.New("--changed-data is the same as --data; change a value in it, such as the amount")
	case c.Patience <= 0:
		return target, errors.New("--patience must be positive, such as 15s")
	}
	return target, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

func (c *checkCommand) count(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "sh", "-c", c.Count)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("the --count command failed (%w): %.300q; correct it until it prints a number by itself", err, bytes.TrimSpace(stderr.Bytes()))
	}
	count, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the --count command printed %.100q; it must print one whole number and nothing else, as psql does with -Atc", out)
	}
	return count, nil
}

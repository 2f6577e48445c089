package api_test

import (
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

func TestStockClientsThatRetryByThemselvesHaveOneEffect(t *testing.T) {
	replayed := func(t *testing.T, client *http.Client, req *http.Request) bool {
		res, err := client.Do(req)
		Must(t, err)
		defer res.Body.Close()
		_, err = io.ReadAll(res.Body)
		Must(t, err)
		return res.StatusCode == 201 && res.Header.Get("Idempotent-Replayed") == "true"
	}
	for name, send := range map[string]func(t *testing.T, req *http.Request, body string) (replayed bool){
		"net/http": func(t *testing.T, req *http.Request, _ string) bool {
			client := &http.Client{Transport: &http.Transport{}}
			warm, _ := http.NewRequest(http.MethodGet, "http://"+req.URL.Host+"/healthz", nil)
			replayed(t, client, warm) // it resends only on a connection that it has used before
			return replayed(t, client, req)
		},
		"go-retryablehttp": func(t *testing.T, req *http.Request, _ string) bool {
			client := retryablehttp.NewClient()
			client.Logger, client.RetryWaitMin = nil, time.Millisecond
			return replayed(t, client.StandardClient(), req)
		},
		"curl": func(t *testing.T, req *http.Request, body string) bool {
			args := []string{"--silent", "--include", "--retry", "3", "--retry-all-errors", "--data", body, req.URL.String()}
			for name := range req.Header {
				args = append(args, "--header", name+": "+req.Header.Get(name))
			}
			out, err := exec.Command("curl", args...).Output()
			Must(t, err)
			return strings.Contains(string(out), "Idempotent-Replayed: true")
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := NewWorld(t).Start()
			from, to := a.Bank(), a.Account()
			proxy, url, err := faultproxy.Before(a.URL)
			Must(t, err)
			t.Cleanup(proxy.Close)
			body := TransferBody(from, to, 100)
			req, err := http.NewRequest(http.MethodPost, url+"/v1/transfers", strings.NewReader(body))
			Must(t, err)
			req.Header = a.Request(http.MethodPost, "", "K", "").Header

			proxy.DropReply("201 Created")
			Equal(t, "it ended with a replay", send(t, req, body), true)
			a.HasBalance(to, 100)
		})
	}
}

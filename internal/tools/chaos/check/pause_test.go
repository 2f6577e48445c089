package check

import (
	"net/http"
	"testing"
	"time"
)

func TestLongestPauseCountsWhatOverlapsThePeriod(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	var h History
	add := func(path string, sent, answered int64) {
		in := &Intent{Method: http.MethodPost, Path: path}
		h.Add(in)
		in.Record(Reply{Sent: at(answered), Received: at(answered), Status: http.StatusCreated},
			Reply{Sent: at(sent), Received: at(sent), Status: http.StatusServiceUnavailable})
	}
	add("/v1/transfers", 0, 50) // before the period
	add("/v1/transfers", 98, 99)
	add("/v1/transfers", 97, 104)
	add("/v1/payments", 95, 106)
	add("/v1/transfers", 120, 200) // after it

	want := Pause{Gap: 5 * time.Second, Wait: 7 * time.Second, ProviderWait: 11 * time.Second}
	if got := h.LongestPause(at(100), at(105)); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

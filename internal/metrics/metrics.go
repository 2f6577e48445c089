// Package metrics exposes the service's measurements to Prometheus. No label holds
// a key or a tenant.
package metrics

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sekali/sekali/db/idempotency"
)

// Metrics is what the service reports to, and the handler that serves it all.
type Metrics struct {
	http.Handler
	Observer idempotency.Observer
	// Responded counts one API response.
	Responded func(status int)
	// WatchReconciliations adds the lag of the reconciliations with these names. It is called once.
	WatchReconciliations func(names []string)
}

// New registers the metrics.
func New(pool *pgxpool.Pool, log *slog.Logger) Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), backlog{pool, log})
	add := promauto.With(registry)

	add.NewGauge(prometheus.GaugeOpts{
		Name: "sekali_build_info", Help: "Always 1. The label has this instance's version.", ConstLabels: prometheus.Labels{"version": Version()},
	}).Set(1)
	add.NewCounterFunc(prometheus.CounterOpts{Name: "sekali_pool_wait_seconds_total", Help: "Time spent waiting for a database connection."},
		func() float64 { return pool.Stat().EmptyAcquireWaitTime().Seconds() })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "sekali_pool_connections_in_use", Help: "Database connections that are held."},
		func() float64 { return float64(pool.Stat().AcquiredConns()) })
	requests := add.NewCounterVec(prometheus.CounterOpts{Name: "sekali_requests_total", Help: "Valid keyed requests, by outcome."},
		[]string{"endpoint", "outcome"})
	latency := add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "sekali_request_duration_seconds", Help: "Time from a keyed request's validation to its answer.",
		Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30},
	}, []string{"endpoint"})
	groups := add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "sekali_group_size", Help: "Requests that shared one transaction.", Buckets: prometheus.ExponentialBuckets(1, 2, 9),
	}, []string{"endpoint"})

	responses := add.NewCounterVec(prometheus.CounterOpts{Name: "sekali_http_responses_total", Help: "All of the API's responses."}, []string{"status"})

	observer := idempotency.Observer{
		Request: func(endpoint string, outcome idempotency.Outcome, took time.Duration) {
			requests.WithLabelValues(endpoint, string(outcome)).Inc()
			latency.WithLabelValues(endpoint).Observe(took.Seconds())
		},
		Group: func(endpoint string, size int) { groups.WithLabelValues(endpoint).Observe(float64(size)) },
	}
	return Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}), Observer: observer,
		Responded:            func(status int) { responses.WithLabelValues(strconv.Itoa(status)).Inc() },
		WatchReconciliations: func(names []string) { registry.MustRegister(reconciliations{pool, names}) },
	}
}

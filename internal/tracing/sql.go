package tracing

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

var (
	// statementName finds the name that a query has in queries/, or else a statement's first word.
	statementName = regexp.MustCompile(`^(?:-- name: )?(\w*)`)
	// routine matches the statements that every transaction has, which would only make a span's name long.
	routine = regexp.MustCompile(`^(BEGIN|SET|ConfigureTransaction|SkipLockedAccounts|PlanFor\w+)$`)
)

// SQL is a pgx tracer. It makes a span for each round trip, named after its queries.
type SQL struct{}

type roundTripKey struct{}

// TraceQueryStart implements [pgx.QueryTracer].
func (SQL) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	return startRoundTrip(ctx, &pgx.QueuedQuery{SQL: data.SQL})
}

// TraceQueryEnd implements [pgx.QueryTracer].
func (SQL) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryEndData) {
	endRoundTrip(ctx, data.Err)
}

// TraceBatchStart implements [pgx.BatchTracer].
func (SQL) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	return startRoundTrip(ctx, data.Batch.QueuedQueries...)
}

// TraceBatchQuery implements [pgx.BatchTracer].
func (SQL) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}

// TraceBatchEnd implements [pgx.BatchTracer].
func (SQL) TraceBatchEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchEndData) {
	endRoundTrip(ctx, data.Err)
}

func startRoundTrip(ctx context.Context, queries ...*pgx.QueuedQuery) context.Context {
	if len(parents(ctx)) == 0 {
		return ctx
	}
	var names []string
	for _, query := range queries {
		if name := statementName.FindStringSubmatch(query.SQL)[1]; !routine.MatchString(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return context.WithValue(ctx, roundTripKey{}, start(ctx, cmp.Or(strings.Join(names, ", "), "postgresql"),
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.String("db.system.name", "postgresql"))))
}

func endRoundTrip(ctx context.Context, err error) {
	started, _ := ctx.Value(roundTripKey{}).(spans)
	switch refused, ok := errors.AsType[*pgconn.PgError](err); {
	case ok:
		started.end(refused.Code)
	case err != nil:
		started.end("_OTHER")
	default:
		started.end("")
	}
}

package main

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

//go:embed tables.sql
var tablesQuery string

const tablesHeader = "-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.\n"

// topics has the tables, views and types of each file in schema/tables, in the order in which to read them.
// All but the keys' are in the schema payments.
var topics = map[string]string{
	"keys":        "idempotency.keys idempotency.claim_result idempotency.compatibility",
	"tenants":     "tenants api_keys currencies compatibility",
	"ledger":      "accounts transfers source entries transactions reversed_transfers hold_status holds movement account_state posting hold_ending",
	"orders":      "order_status orders order_items order_additions",
	"payments":    "status payments refunds payouts intents outcome attempts notifications reviews settlement",
	"adjustments": "adjustment_kind adjustments reconciliations discrepancies unmatched_records",
	"lists":       "skewed_rows",
	"events":      "events feeds webhook_endpoints deliveries",
}

var (
	// literalCast is a cast that PostgreSQL adds when it prints a literal, and that a person would leave out.
	literalCast = regexp.MustCompile(`'::[a-z_.]+(\[\])?`)
	comment     = regexp.MustCompile(`(?m)^ *-- .*$`)
	// line matches as many words as fit on a line of a comment.
	line = regexp.MustCompile(`(.{1,125})( |$)`)
)

// writeTables writes a file for each topic into dir. It fails if the database has something that no topic names.
func writeTables(ctx context.Context, conn *pgx.Conn, dir string) error {
	var name, definition string
	definitions := map[string]string{}
	rows, _ := conn.Query(ctx, tablesQuery)
	if _, err := pgx.ForEachRow(rows, []any{&name, &definition}, func() error {
		definitions[strings.TrimPrefix(name, "payments.")] = tidy(definition)
		return nil
	}); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	for topic, names := range topics {
		text := tablesHeader
		for name := range strings.FieldsSeq(names) {
			text += "\n" + definitions[name] + "\n"
			delete(definitions, name)
		}
		if err := os.WriteFile(filepath.Join(dir, topic+".sql"), []byte(text), 0o600); err != nil {
			return err
		}
	}
	if len(definitions) > 0 {
		return fmt.Errorf("add %s to a topic in internal/tools/devtool/tables.go", slices.Sorted(maps.Keys(definitions)))
	}
	return nil
}

func tidy(definition string) string {
	definition = strings.ReplaceAll(literalCast.ReplaceAllString(definition, "'"), "timestamp with time zone", "timestamptz")
	return comment.ReplaceAllStringFunc(definition, func(text string) string {
		indent, words, _ := strings.Cut(text, "-- ")
		return strings.TrimSuffix(line.ReplaceAllString(words, indent+"-- $1\n"), "\n")
	})
}

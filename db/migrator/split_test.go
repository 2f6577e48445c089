package migrator

import (
	"slices"
	"strings"
	"testing"
)

func TestAStatementIsNotCutAtAQuotedSemicolon(t *testing.T) {
	want := []string{
		"CREATE FUNCTION f(int) RETURNS int LANGUAGE sql AS $_$ SELECT $1; SELECT length($$;'$$) $_$;",
		" DO $function$ BEGIN PERFORM 1; END $function$;",
		" DO $$ BEGIN PERFORM '$_$'; END $$;",
		" -- it's a comment; $$\nSELECT 'it''s; $$' AS \";\";",
		" SELECT 1",
	}
	if got := splitStatements(strings.Join(want, "")); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

package idempotency_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// The list is exact, so that no Echo, payments, provider, console or test code can come in unnoticed.
func TestImporterCompilesOnlyTheLibrary(t *testing.T) {
	// It prints Sekali's packages, the modules of other packages, and the standard library's test support.
	const format = `{{if .Standard}}{{if eq .Name "testing" "httptest"}}{{.ImportPath}}{{end}}` +
		`{{else if .Module.Main}}{{.ImportPath}}{{else}}{{.Module.Path}}{{end}}`
	out, err := exec.Command("go", "list", "-deps", "-f", format, ".", "./idemhttp", "./idemsql", "../migrator").Output()
	Must(t, err)
	compiled := strings.Fields(strings.ReplaceAll(string(out), "github.com/sekali/sekali/", "./"))
	slices.Sort(compiled)
	Equal(t, "compiled code", strings.Join(slices.Compact(compiled), "\n"), strings.Join([]string{
		"./db/idempotency",
		"./db/idempotency/admission",
		"./db/idempotency/idemhttp",
		"./db/idempotency/idemsql",
		"./db/idempotency/internal/enginedb",
		"./db/idempotency/internal/lanes",
		"./db/idempotency/internal/pipe",
		"./db/keydb",
		"./db/migrator",
		"./db/migrator/internal/migratordb",
		"./schema",
		"github.com/dunglas/httpsfv",
		"github.com/go-json-experiment/json",
		"github.com/golang-migrate/migrate/v4",
		"github.com/jackc/pgerrcode",
		"github.com/jackc/pgpassfile",
		"github.com/jackc/pgservicefile",
		"github.com/jackc/pgx/v5",
		"github.com/jackc/puddle/v2",
		"golang.org/x/net",
		"golang.org/x/sync",
		"golang.org/x/text",
	}, "\n"))
}

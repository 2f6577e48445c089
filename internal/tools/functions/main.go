// Command functions writes the migrations and the grants of the SQL functions, from their source files in
// schema/functions. It runs in the project's root, before sqlc, and so imports no generated code.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/golang-migrate/migrate/v4"
	_ "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	_ "github.com/golang-migrate/migrate/v4/source/file"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/dev/localpg"
)

// released has each track's version in the last release. The migrations up to it are never written again.
var released = map[string]uint{"idempotency": 4, "payments": 54}

// finishers has the function, if a track has one, that its migrations of functions end by calling.
var finishers = map[string]string{"payments": "payments.secure_functions()"}

const (
	migrationHeader = "-- Code generated from schema/functions by `make generate`. DO NOT EDIT.\n\n" +
		"SET LOCAL check_function_bodies = off; -- a function may come before one that it calls\n"
	grantsHeader = "\n-- `make generate` writes the rest of this file from schema/functions.\n"

	listFunctions = `
		SELECT oid::regprocedure::text, pg_get_functiondef(oid), quote_nullable(obj_description(oid, 'pg_proc'))
		FROM pg_proc WHERE pronamespace = $1::text::regnamespace`
)

var (
	grantToRole = regexp.MustCompile(`(?m)^GRANT .* TO sekali_.*\n`)
	blankLines  = regexp.MustCompile(`\n{3,}`)
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	// Always the oldest supported version, since each prints definitions in its own way.
	postgres, stop, err := localpg.StartTemp(ctx, localpg.Config{Major: "15", Settings: []string{"fsync=off"}})
	if err != nil {
		return err
	}
	defer stop()
	for track := range released {
		if err := generate(ctx, postgres, track); err != nil {
			return fmt.Errorf("the %s track: %w", track, err)
		}
	}
	return nil
}

func generate(ctx context.Context, postgres *localpg.Server, track string) error {
	sources, grants, err := readSources(filepath.Join("schema", "functions", track))
	if err != nil {
		return err
	}
	migrations := filepath.Join("schema", track)
	version, err := generatedVersion(migrations, released[track])
	if err != nil {
		return err
	}
	m, err := migrate.New("file://"+migrations, strings.Replace(postgres.URL, "postgres", "pgx5", 1)+"&x-migrations-table="+track+"_migrations")
	if err != nil {
		return err
	}
	defer m.Close()
	if err := m.Migrate(version - 1); err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, postgres.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	up, down, err := compare(ctx, conn, track, sources)
	if err != nil {
		return err
	}
	name := filepath.Join(migrations, fmt.Sprintf("%04d_functions", version))
	return errors.Join(writeMigration(name+".up.sql", up), writeMigration(name+".down.sql", down), writeGrants(filepath.Join("schema", "roles", track+".sql"), grants))
}

// readSources returns the text of each file in a folder, by its path, and apart from that their grants to the roles.
func readSources(dir string) (sources map[string]string, grants []string, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.sql"))
	sources = map[string]string{}
	for _, path := range paths {
		text, readErr := os.ReadFile(path)
		err = errors.Join(err, readErr)
		grants = append(grants, grantToRole.FindAllString(string(text), -1)...)
		sources[path] = strings.TrimSpace(blankLines.ReplaceAllString(grantToRole.ReplaceAllString(string(text), ""), "\n\n"))
	}
	return sources, grants, err
}

// generatedVersion returns the version of the unreleased migration of functions, or the next free one if there is none.
func generatedVersion(dir string, released uint) (version uint, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.up.sql"))
	for _, path := range paths {
		var name string
		if _, err := fmt.Sscanf(filepath.Base(path), "%d_%s", &version, &name); err != nil {
			return 0, fmt.Errorf("%s: %w", path, err)
		}
		if version > released && name == "functions.up.sql" {
			return version, nil
		}
	}
	return version + 1, err
}

// function is a function as the catalog has it.
type function struct{ definition, comment string }

// readFunctions returns a schema's functions by their signatures.
func readFunctions(ctx context.Context, conn *pgx.Conn, schema string) (map[string]function, error) {
	var (
		signature string
		f         function
	)
	functions := map[string]function{}
	rows, _ := conn.Query(ctx, listFunctions, schema)
	_, err := pgx.ForEachRow(rows, []any{&signature, &f.definition, &f.comment}, func() error {
		functions[signature] = f
		return nil
	})
	return functions, err
}

// compare replaces a track's functions with the sources. It returns the statements that make only the changes, and those that undo them.
func compare(ctx context.Context, conn *pgx.Conn, track string, sources map[string]string) (up, down []string, err error) {
	before, err := readFunctions(ctx, conn, track)
	if err != nil {
		return nil, nil, err
	}
	if _, err := conn.Exec(ctx, "DROP FUNCTION "+strings.Join(slices.Collect(maps.Keys(before)), ", ")+" CASCADE"); err != nil {
		return nil, nil, err
	}
	var after map[string]function
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		if _, err := conn.Exec(ctx, migrationHeader+sources[path]); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", path, err)
		}
		earlier := after
		if after, err = readFunctions(ctx, conn, track); err != nil {
			return nil, nil, err
		}
		for signature, f := range after {
			if f != earlier[signature] && f != before[signature] {
				up = append(up, sources[path])
				break
			}
		}
	}
	up = append(dropMissing(before, after), up...)
	if len(up) == 0 {
		return nil, nil, nil
	}
	if finisher, ok := finishers[track]; ok {
		up = append(up, "SELECT "+finisher+";")
	}
	return up, undo(before, after, finishers[track]), nil
}

// dropMissing returns the statements that drop the functions which one set has and the next lacks.
func dropMissing(from, to map[string]function) (statements []string) {
	for _, signature := range slices.Sorted(maps.Keys(from)) {
		if _, kept := to[signature]; !kept {
			statements = append(statements, "DROP FUNCTION "+signature+";")
		}
	}
	return statements
}

// undo returns the statements that turn one set of functions back into an earlier one.
func undo(before, after map[string]function, finisher string) []string {
	statements := dropMissing(after, before)
	restore := func(signature string) {
		if f := before[signature]; f != after[signature] {
			statements = append(statements, fmt.Sprintf("%s;\nCOMMENT ON FUNCTION %s IS %s;", strings.TrimSpace(f.definition), signature, f.comment))
		}
	}
	for _, signature := range slices.Sorted(maps.Keys(before)) {
		if signature != finisher {
			restore(signature)
		}
	}
	if finisher != "" { // today's is the one that suits the statements above
		statements = append(statements, "SELECT "+finisher+";")
		restore(finisher)
	}
	return statements
}

// writeMigration removes the file if there is nothing to write.
func writeMigration(path string, statements []string) error {
	if len(statements) == 0 {
		return os.RemoveAll(path)
	}
	return os.WriteFile(path, []byte(migrationHeader+"\n"+strings.Join(statements, "\n\n")+"\n"), 0o600)
}

// writeGrants replaces the generated end of a file in schema/roles.
func writeGrants(path string, grants []string) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, _, _ := strings.Cut(string(file), grantsHeader)
	if len(grants) > 0 {
		text += grantsHeader + strings.Join(grants, "")
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

package database

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/sekali/sekali/schema"
)

// grant is one privilege on one object, or on one column of a table.
type grant struct{ privilege, column, kind, object string }

func (g grant) String() string {
	if g.column != "" {
		return fmt.Sprintf("%s (%s) ON %s %s", g.privilege, g.column, g.kind, g.object)
	}
	return fmt.Sprintf("%s ON %s %s", g.privilege, g.kind, g.object)
}

var (
	comment        = regexp.MustCompile(`--.*`)
	grantToRunRole = regexp.MustCompile(`\bGRANT ([^;]+?) ON (?:(ALL TABLES IN SCHEMA|SCHEMA|FUNCTION|SEQUENCE|TABLE) )?([^;]+?) TO [^;]*\bsekali_run\b`)
	listItem       = regexp.MustCompile(`([\w.]+)(?: ?\(([^)]*)\))?`) // a name, with its columns or its arguments
	createTable    = regexp.MustCompile(`\bCREATE (?:TABLE|VIEW) (\w+\.\w+)`)
)

// runGrants is what the files in schema/roles grant to sekali_run. To make the service need a new
// privilege, add its GRANT there. A test fails if this misses any of them.
var runGrants = parseGrants(readSQL(schema.Roles, "roles/*.sql"))

func parseGrants(sql string) (grants []grant) {
	for _, statement := range grantToRunRole.FindAllStringSubmatch(sql, -1) {
		privileges, kind, objects := statement[1], cmp.Or(statement[2], "TABLE"), listItem.FindAllString(statement[3], -1)
		if kind == "ALL TABLES IN SCHEMA" {
			kind, objects = "TABLE", tablesIn(objects)
		}
		for _, object := range objects {
			for _, privilege := range listItem.FindAllStringSubmatch(privileges, -1) {
				for column := range strings.SplitSeq(privilege[2], ",") {
					grants = append(grants, grant{privilege[1], strings.TrimSpace(column), kind, object})
				}
			}
		}
	}
	return grants
}

// tablesIn returns the tables and views that this release's migrations make in some schemas. The catalog
// would also list a newer release's, which have no grants until its migrator has finished.
func tablesIn(schemas []string) (tables []string) {
	for _, match := range createTable.FindAllStringSubmatch(readSQL(schema.Tracks, "*/*.up.sql"), -1) {
		if in, _, _ := strings.Cut(match[1], "."); slices.Contains(schemas, in) && !slices.Contains(tables, match[1]) {
			tables = append(tables, match[1])
		}
	}
	return tables
}

// readSQL returns embedded files as one line, without their comments.
func readSQL(files fs.FS, pattern string) string {
	var words []string
	names, _ := fs.Glob(files, pattern) // only a bad pattern fails
	for _, name := range names {
		text, _ := fs.ReadFile(files, name) // it is in memory
		words = append(words, strings.Fields(comment.ReplaceAllString(string(text), ""))...)
	}
	return strings.Join(words, " ")
}

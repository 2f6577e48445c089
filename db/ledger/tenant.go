package ledger

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"

	"github.com/sekali/sekali/db/paydb"
)

var validTenant = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// CreateTenant creates a tenant with no API key, unless it exists, and reports whether it did. So a program can
// call it each time that it starts.
func CreateTenant(ctx context.Context, db paydb.DBTX, name string) (created bool, err error) {
	if !validTenant.MatchString(name) {
		return false, fmt.Errorf("%q cannot name a tenant: use up to 63 letters, digits, dots, dashes and underscores", name)
	}
	salt := make([]byte, 32)
	rand.Read(salt)
	rows, err := paydb.New(db).CreateTenant(ctx, paydb.CreateTenantParams{TenantID: name, Salt: salt})
	return rows > 0, err
}

package idempotency_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestEngineCompilesInNoEchoProviderOrPaymentsCode(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", ".").Output()
	Must(t, err)
	ours := regexp.MustCompile(`(?m)(labstack|stripe|sekali)/.*$`).FindAllString(string(deps), -1)
	Equal(t, "packages", fmt.Sprint(ours), "[sekali/db/idempotency/admission sekali/db/keydb sekali/db/idempotency]")
}

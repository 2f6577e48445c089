package check

import (
	"os/exec"
	"strings"
	"testing"
)

func TestCheckerSharesNoCodeWithTheProduct(t *testing.T) {
	imports, err := exec.Command("go", "list", "-f", "{{.Deps}}", ".").Output()
	if err != nil || !strings.Contains(string(imports), "pgx") || strings.Contains(string(imports), "sekali") {
		t.Errorf("%v: it imports %s", err, imports)
	}
}

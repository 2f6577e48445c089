package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/sekali/sekali/internal/dev/demo"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestCommandsFindTheSandboxOfTheDevOnTheirDatabase(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := startDev(t, dir)
	answer, err := exec.Command("sh", "-c", d.requests[2]).Output()
	Must(t, err)
	payment := regexp.MustCompile(`pay_\w+`).FindString(string(answer))
	printed, err := os.ReadFile(filepath.Join(dir, "database-url"))
	Must(t, err)
	env := "DATABASE_URL=" + strings.TrimSpace(string(printed))

	exits(t, 0, payment+" is succeeded", "payment recheck "+payment, env)
	exits(t, 0, "in order", "audit --provider", env)
	exits(t, 2, "SEKALI_STRIPE_SECRET_KEY", "audit --provider", env, "SEKALI_PROVIDER=stripe")
}

func TestDevsSandboxIsFoundOnlyOnItsDatabaseAndWhileItRuns(t *testing.T) {
	t.Parallel()
	db := Empty(t)
	d := startDev(t, t.TempDir(), "--database-url="+db.URL)
	exits(t, 0, "in order", "audit --provider", "DATABASE_URL="+db.URL)
	exits(t, 2, "SEKALI_PROVIDER", "audit --provider", "DATABASE_URL="+New(t).URL)

	Must(t, d.Process.Signal(syscall.SIGKILL))
	Eventually(t, "the sandbox to be forgotten", func() bool {
		url, err := demo.FindSandbox(t.Context(), db.Admin)
		Must(t, err)
		return url == ""
	})
}

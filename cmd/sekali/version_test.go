package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"runtime/debug"
	"syscall"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestTheFlagTheFirstLogLineAndTheMetricGiveTheBuildsVersion(t *testing.T) {
	t.Parallel()
	build, _ := debug.ReadBuildInfo()
	version := build.Main.Version
	Equal(t, "the build has a version", version != "", true)
	exits(t, 0, "^"+regexp.QuoteMeta(version)+"\n$", "--version", "DATABASE_URL=")

	// An instance that cannot start says its version too.
	firstLine := `^\{.*"msg":"starting","version":"` + regexp.QuoteMeta(version) + `"\}\n`
	exits(t, 1, firstLine+".*DATABASE_URL is not set", "serve", "DATABASE_URL=")

	d := startDev(t, t.TempDir(), "--database-url="+Empty(t).URL)
	scrape, err := exec.Command("curl", "--silent", d.console+"metrics").Output()
	Must(t, err)
	PageContains(t, string(scrape), `sekali_build_info{version="`+version+`"} 1`)
	Must(t, d.Process.Signal(syscall.SIGTERM))
	Must(t, d.Wait())
	if log := fmt.Sprint(d.Stderr); !regexp.MustCompile(firstLine).MatchString(log) {
		t.Errorf("dev's log does not start with its version: %s", log)
	}
}

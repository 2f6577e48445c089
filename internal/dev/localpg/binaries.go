package localpg

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// releases are the supported major versions, with what to download for each.
var releases = map[string]embedded.PostgresVersion{
	"15": embedded.V15, "16": embedded.V16, "17": embedded.V17, "18": embedded.V18,
}

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findBinaries returns a folder with the server of the given major version, or of any supported one.
func findBinaries(ctx context.Context, major string) (string, error) {
	var candidates []string
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql@*/bin", "/usr/local/opt/postgresql@*/bin",
	} {
		found, _ := filepath.Glob(pattern) // only a bad pattern fails
		candidates = append(candidates, found...)
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		if initdb, err = filepath.EvalSymlinks(initdb); err == nil { // the other programs may have no links beside it
			candidates = append(candidates, filepath.Dir(initdb))
		}
	}
	for _, bin := range slices.Backward(candidates) { // PATH first, then the newest
		banner, err := exec.CommandContext(ctx, filepath.Join(bin, "postgres"), "--version").Output()
		if m := majorVersion.FindSubmatch(banner); err == nil && m != nil {
			if found := string(m[1]); releases[found] != "" && found == cmp.Or(major, found) {
				return bin, nil
			}
		}
	}
	return download(ctx, cmp.Or(major, "18"))
}

func download(ctx context.Context, major string) (string, error) {
	var provider embedded.DownloadProvider
	root := os.Geteuid() == 0
	if root { // the server will run as another user, who cannot enter root's own cache
		provider.CacheDir = "/var/cache/sekali"
	}
	slog.InfoContext(ctx, "PostgreSQL is not installed; using a downloaded copy", "version", major)
	copied, err := provider.Acquire(ctx, embedded.BinaryRequest{Version: releases[major], GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", fmt.Errorf("PostgreSQL %s is not installed and could not be downloaded; install it, or set DATABASE_URL: %w", major, err)
	}
	if root {
		for _, dir := range []string{provider.CacheDir, filepath.Dir(copied.Dir)} {
			if err := os.Chmod(dir, 0o755); err != nil { //nolint:gosec // public binaries
				return "", err
			}
		}
	}
	return filepath.Join(copied.Dir, "bin"), copied.Release()
}

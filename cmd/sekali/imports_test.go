package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const module = "github.com/sekali/sekali/"

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	under := func(path string, roots ...string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	Must(t, err)
	checked := 0
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		imports := strings.Fields(line)
		pkg, forbidden := imports[0], []string{"testing", "net/http/httptest", "internal/testkit", "internal/tools"}
		switch {
		case under(pkg, "internal/testkit", "internal/tools", "db/idempotency/idemtest"):
			continue
		case under(pkg, "cmd", "internal/dev"):
		case under(pkg, "db", "schema"):
			forbidden = append(forbidden, "internal")
		case under(pkg, "internal/server"):
			forbidden = append(forbidden, "internal/dev")
		case under(pkg, "internal/provider", "internal/wire"):
			forbidden = append(forbidden, "internal/payment")
			fallthrough
		default:
			forbidden = append(forbidden, "internal/dev", "internal/server", "internal/api", "internal/admin")
		}
		checked++
		for _, imported := range imports[1:] {
			if under(imported, forbidden...) {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
	Equal(t, "it found the packages", checked > 20, true)
}

// No test runs main, so no test can reach a real provider.
func TestOnlyMainAllowsRemoteProviders(t *testing.T) {
	t.Parallel()
	var callers []string
	for _, pattern := range []string{"*.go", "../../internal/*/*.go", "../../internal/*/*/*.go"} {
		files, err := filepath.Glob(pattern)
		Must(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			if Must(t, err); strings.Contains(string(text), "\tprovider.AllowRemoteHosts()") {
				callers = append(callers, file)
			}
		}
	}
	Equal(t, "callers", strings.Join(callers, " "), "main.go")
}

func TestExamplesImportOnlyPublicPackages(t *testing.T) {
	t.Parallel()
	checked := 0
	for _, pattern := range []string{"../../db/*/example*_test.go", "../../db/*/*/example*_test.go"} {
		files, err := filepath.Glob(pattern)
		Must(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			Must(t, err)
			Equal(t, file+" imports an internal package", strings.Contains(string(text), "/internal/"), false)
			checked++
		}
	}
	Equal(t, "it found the examples", checked > 5, true)
}

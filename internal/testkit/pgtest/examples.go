package pgtest

import (
	"errors"
	"os"
	"testing"
)

// MainWithExamples is Main for a package with Example functions. They use only public packages, so it sets DATABASE_URL
// to a migrated database that they share.
func MainWithExamples(m *testing.M) int {
	return runMain(m, func() error {
		from, err := template()
		if err != nil {
			return err
		}
		name := server.prefix + randomName()
		atExit(func() error { return execAt(server.url, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
		return errors.Join(execAt(server.url, "CREATE DATABASE "+name+" TEMPLATE "+from), os.Setenv("DATABASE_URL", urlOf(name).String()))
	})
}

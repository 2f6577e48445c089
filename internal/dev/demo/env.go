// Package demo is what sekali dev starts with, and what sekali demo shows on it.
package demo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const variablesFile = "env.sh"

// Env is how to reach a running dev.
type Env struct {
	URL, APIKey string
	// SandboxURL is set when dev runs the provider itself.
	SandboxURL string
	// Bank may go below zero, and Wallet may not.
	Bank, Wallet string

	// ConsoleURL holds the admin token, if dev made it.
	ConsoleURL string
	// DatabaseURLFile names the private PostgreSQL, if there is one.
	DatabaseURLFile string
	// VariablesFile is the shell script that Publish wrote.
	VariablesFile string
}

// variables returns the fields that are published, under the names that the docs use for them.
func (env *Env) variables() map[string]*string {
	return map[string]*string{
		"SEKALI_URL": &env.URL, "SEKALI_API_KEY": &env.APIKey, "SEKALI_SANDBOX_URL": &env.SandboxURL, "SEKALI_ACCOUNT": &env.Bank,
	}
}

// Publish saves env in dir as shell variables, for a person to source and for Load to read.
func (env *Env) Publish(dir string) (err error) {
	var lines []string
	for name, value := range env.variables() {
		lines = append(lines, "export "+name+"='"+*value+"'")
	}
	slices.Sort(lines)
	env.VariablesFile, err = save(dir, variablesFile, strings.Join(lines, "\n"))
	return err
}

// Load returns what the dev that last ran in dir published.
func Load(dir string) (env Env, err error) {
	text, err := os.ReadFile(filepath.Join(dir, variablesFile))
	if err != nil {
		return env, fmt.Errorf("start `sekali dev` first, and give the same --data-dir here: %w", err)
	}
	for name, value := range env.variables() {
		_, rest, _ := strings.Cut(string(text), "export "+name+"='")
		*value, _, _ = strings.Cut(rest, "'")
	}
	return env, nil
}

// save writes a secret to a file in dir that only its owner can read, and returns the file's path.
func save(dir, name, secret string) (string, error) {
	path := filepath.Join(dir, name)
	return path, os.WriteFile(path, []byte(secret+"\n"), 0o600)
}

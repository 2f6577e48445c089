// Package demo is what sekali dev starts with, and what sekali demo shows on it.
package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

// Env is how to reach a running dev.
type Env struct {
	URL string
	// SandboxURL is set when dev runs the provider itself.
	SandboxURL string
	// Bank may go below zero, and Wallet may not.
	Bank, Wallet string

	APIKey string `json:"-"`
	// ConsoleURL holds the admin token, if dev made it.
	ConsoleURL string `json:"-"`
	// DatabaseURLFile names the private PostgreSQL, if there is one.
	DatabaseURLFile string `json:"-"`
}

// Publish saves env in dir, for Load.
func (env Env) Publish(dir string) error {
	text, err := json.Marshal(env)
	if err == nil {
		_, err = save(dir, "dev.json", string(text))
	}
	return err
}

// Load returns the env of the dev that last ran in dir.
func Load(dir string) (env Env, err error) {
	text, err := os.ReadFile(filepath.Join(dir, "dev.json"))
	if err != nil {
		return env, fmt.Errorf("start `sekali dev` first, and give the same --data-dir here: %w", err)
	}
	key, err := os.ReadFile(filepath.Join(dir, keyFile))
	env.APIKey = strings.TrimSpace(string(key))
	err = errors.Join(err, json.Unmarshal(text, &env))
	return env, err
}

// save writes a secret to a file in dir that only its owner can read, and returns the file's path.
func save(dir, name, secret string) (string, error) {
	path := filepath.Join(dir, name)
	return path, os.WriteFile(path, []byte(secret+"\n"), 0o600)
}

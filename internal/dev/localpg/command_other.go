//go:build !linux

package localpg

import "os/exec"

// Only on Linux can the server be started by root, and be tied to this process.

func unprivileged(program string, args ...string) *exec.Cmd { return exec.Command(program, args...) }

func chownToServer(string) error { return nil }

func passFile(cmd *exec.Cmd, option, path string) error {
	cmd.Args = append(cmd.Args, option, path)
	return nil
}

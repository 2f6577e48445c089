//go:build !linux

package localpg

import "os/exec"

// command returns one of PostgreSQL's programs, aimed at the cluster in dir.
func command(program, dir string) (*exec.Cmd, error) {
	return exec.Command(program, "-D", dir), nil
}

// passFile adds an option that names path.
func passFile(cmd *exec.Cmd, option, path string) error {
	cmd.Args = append(cmd.Args, option, path)
	return nil
}

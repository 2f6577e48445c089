package localpg

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// nobody is the user and the group that run the server when this process is root, because PostgreSQL refuses to run as root.
const nobody = 65534

// unprivileged returns a command that does not run as root, and that ends when this process dies.
func unprivileged(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...) //nolint:noctx // a context would kill what Stop shuts down cleanly
	// In a process group of its own it does not get the terminal's Ctrl-C while requests still drain.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		cmd.Dir = "/"
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// chownToServer gives a file to the user of unprivileged commands.
func chownToServer(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

// passFile adds an option that names path. Root's files may be in folders that the user nobody cannot enter,
// so the program inherits an open descriptor and is given that as the name.
func passFile(cmd *exec.Cmd, option, path string) error {
	name := path
	if os.Geteuid() == 0 {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, f)
		name = "/proc/self/fd/" + strconv.Itoa(2+len(cmd.ExtraFiles))
	}
	cmd.Args = append(cmd.Args, option, name)
	return chownToServer(path)
}

package metrics

import "runtime/debug"

// Version returns the version that Go recorded in this binary. It is a tag, or a pseudo-version that ends with
// the commit. It is "(devel)" if the build did not read the repository.
func Version() string {
	build, _ := debug.ReadBuildInfo() // every build of a module has it
	return build.Main.Version
}

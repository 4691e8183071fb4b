// Package version names the build.
package version

import "runtime/debug"

// release is set by `make dist`, through the linker.
var release string

// String is the release's name, else what the Go toolchain recorded of the checkout, else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

package protocol

import (
	"regexp"
	"strings"
)

var plainShellWord = regexp.MustCompile(`^[\w.:/@+,-]+$`)

// ShellWord quotes a name for a command that is shown to be pasted, so that a POSIX shell takes it as one word and runs none of it.
func ShellWord(name string) string {
	if plainShellWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

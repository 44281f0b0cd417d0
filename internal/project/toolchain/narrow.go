package toolchain

// Narrow returns the command that runs only these test files. It reports false when it is unsure.
func Narrow(command string, testFiles []string, read func(path string) string) (string, bool) {
	return "", false
}

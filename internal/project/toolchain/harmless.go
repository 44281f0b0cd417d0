package toolchain

// IsHarmless reports whether the command is known not to deploy, publish, push or rewrite files.
func IsHarmless(command string, read func(path string) string) bool { return false }

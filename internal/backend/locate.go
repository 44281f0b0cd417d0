package backend

// Locator is a Backend that runs one installed program, which answers to --version.
type Locator interface {
	// Locate returns the program's path without starting it, or an *Error of class NotInstalled.
	Locate(env []string) (string, error)
}

// Locate implements Locator.
func (c CLI) Locate(env []string) (string, error) { return c.find(env) }

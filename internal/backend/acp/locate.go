package acp

// Locate implements backend.Locator.
func (b Backend) Locate(env []string) (string, error) {
	argv, err := b.command(env)
	if err != nil {
		return "", err
	}
	return argv[0], nil
}

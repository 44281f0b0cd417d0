package toolchain

// Commands lists every test and check that the survey suggests, in any of its ways.
func (s Survey) Commands() (commands []string) {
	for _, check := range s.Checks {
		commands = append(commands, check.Command.Run)
	}
	for _, p := range s.Projects {
		for _, way := range p.Ways() {
			commands = append(commands, way.Test.Run)
		}
	}
	return commands
}

// Claude-ask sends one prompt to Claude Code on a named channel and prints the reply.
package main

import (
	"os"

	"agent-team/internal/agent/backend/claude"
	"agent-team/internal/cli/askcli"
	"agent-team/internal/proc"
)

func main() {
	proc.Main()
	os.Exit(askcli.Main("claude-ask", claude.New(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

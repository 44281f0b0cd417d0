// Claude-ask sends one prompt to Claude Code on a named channel and prints the reply.
package main

import (
	"os"

	"agent-team/internal/askcli"
	"agent-team/internal/backend/claude"
	"agent-team/internal/proc"
)

func main() {
	proc.Main()
	os.Exit(askcli.Main("claude-ask", claude.New(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Codex-ask sends one prompt to the Codex CLI on a named channel and prints the reply.
package main

import (
	"os"

	"agent-team/internal/agent/backend/codex"
	"agent-team/internal/cli/askcli"
	"agent-team/internal/proc"
)

func main() {
	proc.Main()
	os.Exit(askcli.Main("codex-ask", codex.New(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

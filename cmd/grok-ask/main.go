// Grok-ask sends one prompt to the Grok CLI on a named channel and prints the reply.
package main

import (
	"os"

	"agent-team/internal/agent/backend/grok"
	"agent-team/internal/cli/askcli"
	"agent-team/internal/proc"
)

func main() {
	proc.Main()
	os.Exit(askcli.Main("grok-ask", grok.New(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

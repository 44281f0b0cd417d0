// Acp-ask sends one prompt to an Agent Client Protocol agent on a named channel and prints the reply.
package main

import (
	"os"

	"agent-team/internal/agent/backend/acp"
	"agent-team/internal/cli/askcli"
	"agent-team/internal/proc"
)

func main() {
	proc.Main()
	os.Exit(askcli.Main("acp-ask", acp.New(""), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

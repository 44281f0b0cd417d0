// Gemini-ask sends one prompt to the Gemini CLI on a named channel and prints the reply.
package main

import (
	"os"

	"agent-team/internal/agent/backend/gemini"
	"agent-team/internal/cli/askcli"
	"agent-team/internal/proc"
)

func main() {
	proc.Main()
	os.Exit(askcli.Main("gemini-ask", gemini.New(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

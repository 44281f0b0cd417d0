// Command team runs a coding task as a team of models.
package main

import (
	"os"

	"agent-team/internal/cli"
	_ "agent-team/internal/confine/egress/withtls"
	"agent-team/internal/proc"
)

func main() {
	proc.Main()
	os.Exit(cli.Main(os.Args[1:]))
}

// Command team runs a coding task as a team of models.
package main

import (
	"os"

	"agent-team/internal/cli"
	"agent-team/internal/proc"
)

func main() {
	proc.Main()
	os.Exit(cli.Main(os.Args[1:]))
}

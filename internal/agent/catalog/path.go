package catalog

import "strings"

// Path is where a CLI keeps something. It may start with ~, with $VARIABLE, or with ${VARIABLE:-FOLDER} as in a shell.
type Path string

// Forms lists where the path may be, in the order in which the CLI looks.
func (p Path) Forms() []string {
	rest, moves := strings.CutPrefix(string(p), "${")
	if !moves {
		return []string{string(p)}
	}
	variable, rest, _ := strings.Cut(rest, ":-")
	usual, rest, _ := strings.Cut(rest, "}")
	return []string{"$" + variable + rest, usual + rest}
}

package verdict

import "strings"

// Experiments is the error for a reply that has no verdict, and asks for scripts to be run first.
// Its text is that of the missing verdict, for a judge whose scripts cannot be run.
type Experiments struct {
	Scripts   []string
	noVerdict error
}

func (e *Experiments) Error() string { return e.noVerdict.Error() }

// cutExperiments takes each fenced block with the info string "try" out of a reply, and returns their scripts.
func cutExperiments(reply string) (rest string, scripts []string) {
	rest = replaceBlocks(reply, "try", func(above []string, _, script string) []string {
		if strings.TrimSpace(script) != "" {
			scripts = append(scripts, script)
		}
		return above
	})
	return rest, scripts
}

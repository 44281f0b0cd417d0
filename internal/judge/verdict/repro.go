package verdict

import (
	"encoding/hex"
	"slices"
	"strings"
)

// A folded repro is one comment line that holds the script in hexadecimal.
const reproOpen, reproClose = "<!-- repro ", " -->"

var reproLabel = pattern(`^[-*#_\s]*repro(duction)?( script)?[*_:\s]*$`)

// foldRepros turns each fenced block with the info string "repro" into one line. So no word of a script
// is read as the judge's own, and its blank lines and odd characters reach sh as they were written.
func foldRepros(reply string) string {
	return replaceBlocks(reply, "repro", func(above []string, indent, script string) []string {
		if n := len(above) - 1; n >= 0 && reproLabel.MatchString(above[n]) {
			above = above[:n]
		}
		return append(above, indent+foldedRepro(script))
	})
}

// replaceBlocks calls replace for each fenced block whose info string has the word. It is given the lines above the
// block, and returns the lines that stand for those and the block.
func replaceBlocks(reply, word string, replace func(above []string, indent, script string) []string) string {
	all := strings.Split(strings.ReplaceAll(reply, "\r\n", "\n"), "\n")
	var kept []string
	for i := 0; i < len(all); i++ {
		fence, info := cutFence(all[i])
		if !slices.Contains(words(info), word) {
			kept = append(kept, all[i])
			continue
		}
		length := slices.IndexFunc(all[i+1:], func(raw string) bool {
			closing, info := cutFence(raw)
			return strings.HasPrefix(closing, fence) && info == ""
		})
		if length < 0 { // a script that was cut off must not be run
			return strings.Join(append(kept, all[i:]...), "\n")
		}
		indent := all[i][:strings.Index(all[i], fence)]
		kept = replace(kept, indent, dedent(all[i+1:i+1+length], indent))
		i += length + 1
	}
	return strings.Join(kept, "\n")
}

func foldedRepro(script string) string {
	return reproOpen + hex.EncodeToString([]byte(script)) + reproClose
}

// dedent joins the lines without as much of indent as all of them have.
func dedent(lines []string, indent string) string {
	for _, raw := range lines {
		for strings.TrimSpace(raw) != "" && !strings.HasPrefix(raw, indent) {
			indent = indent[:len(indent)-1]
		}
	}
	var script strings.Builder
	for _, raw := range lines {
		script.WriteString(strings.TrimPrefix(raw, indent) + "\n")
	}
	return script.String()
}

// ForCopy points a judge's script at the directory that it is run in, wherever it names the judge's own checkout.
// Otherwise it would run the judged files, whichever version of the code it was meant for.
func ForCopy(script, checkout string) string {
	if checkout == "" {
		return script
	}
	return strings.ReplaceAll(script, checkout, ".")
}

// cutRepro returns the script of a line that foldRepros made.
func cutRepro(text string) (script string, ok bool) {
	encoded, ok := strings.CutPrefix(text, reproOpen)
	if !ok {
		return "", false
	}
	decoded, err := hex.DecodeString(strings.TrimSuffix(encoded, reproClose))
	return string(decoded), err == nil
}

// repro gives a script to the finding or the ruling above it, which keeps its first.
func (b *body) repro(l line) bool {
	script, ok := cutRepro(l.text)
	if !ok || l.enclosed || strings.TrimSpace(script) == "" {
		return ok
	}
	for _, e := range slices.Backward(b.entries[max(0, len(b.entries)-2):]) {
		if leadIn := e.rulings == nil && e.label == unlabelled && e.id == "" && strings.HasSuffix(e.text(), ":"); leadIn {
			continue
		}
		if e.repro == "" {
			e.repro = script
		}
		break
	}
	return true
}

package board

import (
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"testing"

	"agent-team/internal/roster"
	"agent-team/internal/testkit/surface"
)

// TestSurface reads the source, since a ServeMux cannot list its routes, and the page's own are in no Go value.
func TestSurface(t *testing.T) {
	var lines []string
	source := os.DirFS(".")
	for pattern, route := range map[string]string{
		"board.go": `mux\.Handle(?:Func)?\("((?:GET|POST) /(?:api|\{)[^"]+)"`, "page/*": "[\"`](#/\\w+)",
	} {
		files, _ := fs.Glob(source, pattern)
		for _, file := range files {
			text, err := fs.ReadFile(source, file)
			if err != nil {
				t.Fatal(err)
			}
			for _, found := range regexp.MustCompile(route).FindAllSubmatch(text, -1) {
				lines = append(lines, "route "+string(found[1]))
			}
		}
	}
	for name, body := range map[string]reflect.Type{
		"runs": reflect.TypeFor[runsView](), "run": reflect.TypeFor[runView](), "roster": reflect.TypeFor[roster.Text](),
		"preview": reflect.TypeFor[staffing](), "action": reflect.TypeFor[action](), "outcome": reflect.TypeFor[Output](),
	} {
		lines = append(lines, surface.Keys(name, body)...)
	}
	surface.Hold(t, "board.txt", lines)
}

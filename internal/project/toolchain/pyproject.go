package toolchain

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// dependencyGroups holds, by name, requirements and the tables that include another group.
type dependencyGroups map[string][]any

// neededGroups are the names of the groups that tests and checks may need.
const neededGroups = "dev test tests testing lint linting typing types typecheck"

func (t *tree) groups(dir string) dependencyGroups {
	var manifest struct {
		Groups dependencyGroups `toml:"dependency-groups"`
	}
	_ = toml.Unmarshal([]byte(t.text(dir, "pyproject.toml")), &manifest) // the installer says what is wrong with it
	return manifest.Groups
}

// besidesDefault names the needed groups that uv does not install by itself.
func (groups dependencyGroups) besidesDefault() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(groups)), func(name string) bool {
		return name == "dev" || !isOneOf(name, neededGroups)
	})
}

// requirements lists what the needed groups hold, and the groups that those include.
func (groups dependencyGroups) requirements() (requirements []string) {
	names := strings.Fields(neededGroups)
	for i := 0; i < len(names); i++ {
		requirements = append(requirements, textsOf(groups[names[i]])...)
		for _, entry := range groups[names[i]] {
			table, _ := entry.(map[string]any)
			included, _ := table["include-group"].(string)
			if included != "" && !slices.Contains(names, included) {
				names = append(names, included)
			}
		}
	}
	slices.Sort(requirements)
	return slices.Compact(requirements)
}

// pythonDependencies returns a text in which the project's packages are named. A table that only configures a tool,
// or that tells tox to run it, does not install it.
func (t *tree) pythonDependencies(dir string) string {
	text := t.textOfAll(dir, "*requirements*.txt", "requirements/*.txt", "tests/requirements.txt")
	text += t.text(dir, "setup.py", "Pipfile")
	isTool := false
	for line := range strings.Lines(t.text(dir, "pyproject.toml", "setup.cfg")) {
		if strings.HasPrefix(line, "[") {
			isTool = !strings.Contains(line, "depend") && !hasAny(nameWords(line), "project options uv")
		} else if !isTool {
			text += line
		}
	}
	return text
}

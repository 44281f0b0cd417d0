package catalog

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// IsSettings reports whether the file at this path of a project is among some CLI's Settings, in whatever folder.
func IsSettings(name string) bool {
	return slices.ContainsFunc(allSettings(), func(file string) bool { return endsIn(name, file) })
}

// SettingsIn lists the Settings that a folder of a project may hold, if it is one of a CLI's own, such as .claude.
func SettingsIn(folder string) (names []string) {
	for _, file := range allSettings() {
		for own := path.Dir(file); own != "."; own = path.Dir(own) {
			if endsIn(folder, own) {
				names = append(names, folder+strings.TrimPrefix(file, own))
			}
		}
	}
	return names
}

func endsIn(name, end string) bool { return name == end || strings.HasSuffix(name, "/"+end) }

var allSettings = sync.OnceValue(func() (files []string) {
	for _, about := range Agents() {
		files = append(files, about.Settings...)
	}
	return files
})

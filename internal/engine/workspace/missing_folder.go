package workspace

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/git"
)

// folderSetting is the start of a line such as STATIC_ROOT = BASE_DIR / "staticfiles", for git and for Go alike.
const folderSetting = `_(ROOT|DIRS?|PATH|FOLDER|root|dir|folder)["']?\]? *[=:]`

// inSetFolders returns what git ignores in each folder that a setting of the project names, if a complaint
// has the folder's name or that of a file in it. Such a program seldom says where it looked.
func (s *search) inSetFolders(mentions []string) ([]string, error) {
	var folders []string
	seen := map[string]bool{}
	for _, name := range s.ignored {
		// A folder that has a tracked file, such as .gitkeep, is listed by its parts.
		for _, folder := range []string{strings.TrimSuffix(name, "/"), path.Dir(path.Clean(name))} {
			if folder == name || folder == "." || seen[folder] || isBuilt(folder) {
				continue
			}
			seen[folder] = true
			if slices.ContainsFunc(mentions, func(mention string) bool { return s.pointsInto(folder, mention) }) {
				folders = append(folders, folder)
			}
		}
	}
	if len(folders) == 0 {
		return nil, nil
	}
	settings, err := s.grepSources(folderSetting)
	var files []string
	for _, folder := range folders {
		if !slices.ContainsFunc(settings, func(m git.Match) bool { return setsFolder(m, folder) }) {
			continue
		}
		for _, name := range s.ignored {
			if strings.HasPrefix(name, folder+"/") {
				files = append(files, name)
			}
		}
	}
	return files, err
}

// setsFolder reports whether the line names the folder, from the folder of its own file or from one above.
func setsFolder(line git.Match, folder string) bool {
	for from := path.Dir(line.File); ; from = path.Dir(from) {
		parts := strings.Split(regexp.QuoteMeta(strings.TrimPrefix(folder, from+"/")), "/")
		names := regexp.MustCompile(folderSetting + `.*["'/]` + strings.Join(parts, `["'/, ]+`) + `/?["']`)
		if found := names.MatchString(line.Text); found || from == "." {
			return found
		}
	}
}

// pointsInto reports whether the mention is the folder's name, or a file in it that only the checkout has.
func (s *search) pointsInto(folder, mention string) bool {
	mention = path.Clean(strings.TrimRight(mention, "."))
	isThere := func(top string) bool { return exists(filepath.Join(top, folder, mention)) }
	if path.Base(mention) == path.Base(folder) {
		return !exists(filepath.Join(s.worktree, folder))
	}
	if _, inside, found := strings.Cut("/"+mention, "/"+folder+"/"); found {
		mention = inside
	}
	return path.Ext(mention) != "" && filepath.IsLocal(mention) && isThere(s.checkout) && !isThere(s.worktree)
}

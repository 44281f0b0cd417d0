package workspace

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/git"
)

// folderSetting matches the start of a line such as STATIC_ROOT = BASE_DIR / "staticfiles". Both git grep and
// package regexp must accept its syntax.
const folderSetting = `_(ROOT|DIRS?|PATH|FOLDER|root|dir|folder)["']?\]? *[=:]`

// inSetFolders returns the ignored files in folders that the project's settings name, such as STATIC_ROOT. A folder
// counts only if an error message mentions its name, or the name of a file in it. A program that gets a folder from
// its settings seldom prints the full path of a file that it misses.
func (s *search) inSetFolders(mentions []string) ([]string, error) {
	var folders []string
	seen := map[string]bool{}
	for _, name := range s.ignored {
		// If a folder has a tracked file such as .gitkeep, git lists its ignored files one by one. So the parent of
		// each name is tried too.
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

// setsFolder reports whether the line is a setting that names the folder, by a path relative to the line's own file
// or to a folder above that.
func setsFolder(line git.Match, folder string) bool {
	for from := path.Dir(line.File); ; from = path.Dir(from) {
		parts := strings.Split(regexp.QuoteMeta(strings.TrimPrefix(folder, from+"/")), "/")
		names := regexp.MustCompile(folderSetting + `.*["'/]` + strings.Join(parts, `["'/, ]+`) + `/?["']`)
		if found := names.MatchString(line.Text); found || from == "." {
			return found
		}
	}
}

// pointsInto reports whether a word of the output names the folder, or a file in it, which the worktree lacks.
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

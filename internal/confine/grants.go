package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/home"
	"agent-team/internal/proc"
)

// Grants returns every place that a command with this environment may write, but for its
// temporary folder and the devices. Each exists, and has no symbolic link in its path.
func (p Policy) Grants(env []string) []string {
	return p.grants(env, slices.Concat(sharedTemp, cachesOf(env, p.Writable)))
}

func (p Policy) grants(env []string, defaults []Place) []string {
	user := proc.Getenv(env, "HOME")
	protected := resolveAll(p.Protected, user)
	guarded := append(resolveAll([]string{"~"}, user), protected...)

	var grants []string
	var named []string // the same, before links were followed
	grant := func(place Place, real string) {
		if place.Make {
			create(real, place.File)
		}
		if _, err := os.Stat(real); err == nil && !place.ReadOnly {
			grants, named = append(grants, real), append(named, place.Path)
		}
	}
	for _, path := range resolveAll(p.Writable, user) {
		// A missing name such as ~/.acme.json is a file, and a folder in its place would break its owner.
		grant(Place{Path: path, Make: !strings.Contains(strings.TrimPrefix(filepath.Base(path), "."), ".")}, path)
	}
	asked := len(grants)
	for i, place := range slices.Concat(p.State, defaults) {
		// Inside another grant a place needs none, and a command could have swapped it for a link to anywhere.
		if place.Path = expand(place.Path, user); place.Path == "" || under(place.Path, named) {
			continue
		}
		if _, err := os.Stat(place.Path); err != nil && !place.Make {
			continue // most are missing, and this is cheaper than resolving them
		}
		// A CLI needs its state even when it is consulted about a folder that holds it.
		real, isState := resolve(place.Path), i < len(p.State)
		if holds(real, guarded) == "" && (isState || !under(real, protected)) {
			grant(place, real)
		}
	}
	sealed := virtualenvsOf(env)
	spared := slices.Clone(grants[:asked])
	for _, path := range grants[asked:] {
		spared = append(spared, without(sealed, path)...)
	}
	return spared
}

// Folders is Grants for a sandbox of somebody else's, which gets neither the CLI's state nor the shared temporary folders.
func (p Policy) Folders(env []string) (folders []string) {
	p.State = nil
	for _, path := range p.grants(env, cachesOf(env, p.Writable)) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			folders = append(folders, path)
		}
	}
	return folders
}

// Exposed returns a protected path that Writable holds, or "".
func (p Policy) Exposed(env []string) string {
	user := proc.Getenv(env, "HOME")
	protected := resolveAll(p.Protected, user)
	for _, path := range resolveAll(p.Writable, user) {
		if exposed := holds(path, protected); exposed != "" {
			return exposed
		}
	}
	return ""
}

// create ignores failure: the command's own attempt would fail too, and it will say why.
func create(path string, isFile bool) {
	if !isFile {
		_ = os.MkdirAll(path, 0o700)
	} else if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
}

// expand returns the clean absolute form of path, or "" when it has none.
func expand(path, user string) string {
	if user != "" {
		path = home.Expand(path, user)
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return filepath.Clean(path)
}

// resolve follows the symbolic links in as much of an absolute path as exists.
func resolve(path string) string {
	if exists(path) { // which costs one system call, and following the links one for each name
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func resolveAll(paths []string, user string) (real []string) {
	for _, path := range paths {
		if path = expand(path, user); path != "" {
			real = append(real, resolve(path))
		}
	}
	return real
}

// within reports whether path is dir or lies in it.
func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

func under(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

// holds returns the first of paths that is within dir, or "".
func holds(dir string, paths []string) string {
	for _, path := range paths {
		if within(path, dir) {
			return path
		}
	}
	return ""
}

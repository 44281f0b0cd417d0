package change

import (
	"path"
	"slices"
	"strings"
)

const (
	largeFile = 500  // changed lines
	longLine  = 2000 // bytes, as in minified code
)

var (
	generatedNames = []string{
		"*.lock", "*-lock.json", "*-lock.yaml", "npm-shrinkwrap.json", "go.sum", "go.work.sum",
		"*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.snap", "*.pb.go", "*_pb2.py",
	}
	generatedFolders = []string{"node_modules", "vendor", "dist"}
	generatedMarks   = []string{"DO NOT EDIT", "@generated"}
)

// whyFolded says why a reader would rather skip the file, or is "".
func whyFolded(f File) string {
	switch {
	case len(f.Lines) == 0:
		return ""
	case isGenerated(f):
		return "generated"
	case f.Added+f.Removed > largeFile, slices.ContainsFunc(f.Lines, func(l Line) bool { return len(l.Text) > longLine }):
		return "large"
	case f.isDeleted:
		return "deleted"
	default:
		return ""
	}
}

func isGenerated(f File) bool {
	for _, pattern := range generatedNames {
		if matched, _ := path.Match(pattern, path.Base(f.Path)); matched {
			return true
		}
	}
	for _, folder := range generatedFolders {
		if strings.Contains("/"+f.Path, "/"+folder+"/") {
			return true
		}
	}
	const top = 5 // the lines in which a generator signs its work
	for _, line := range f.Lines[:min(top+1, len(f.Lines))] {
		marked := slices.ContainsFunc(generatedMarks, func(mark string) bool { return strings.Contains(line.Text, mark) })
		if marked && line.New >= 1 && line.New <= top {
			return true
		}
	}
	return false
}

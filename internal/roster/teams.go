package roster

import (
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"
)

// TeamsFile is the name of a file that holds only a map of pipelines. It is a layer just below the team.json beside it.
const TeamsFile = "teams.json"

func teamsBeside(file string) string { return filepath.Join(filepath.Dir(file), TeamsFile) }

// underPipelines makes a teams.json read as a team.json with that one key. Every position stays true.
func (y *layer) underPipelines() {
	name := hujson.Value{Value: hujson.String("pipelines"), StartOffset: y.root.StartOffset}
	y.root = hujson.Value{Value: &hujson.Object{Members: []hujson.ObjectMember{{Name: name, Value: y.root}}}, StartOffset: y.root.StartOffset}
}

// project is the project's layers: its teams.json and its team.json, as far as it has them.
func (l *loader) project() []*layer {
	if i := slices.IndexFunc(l.layers, func(y *layer) bool { return y.kind == ProjectLayer }); i >= 0 {
		return l.layers[i:]
	}
	return nil
}

// belowProject merges the same layers without the project's.
func (l *loader) belowProject() *loader { return merged(l.layers[:len(l.layers)-len(l.project())]) }

package roster

import (
	"path/filepath"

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

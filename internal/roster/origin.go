package roster

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Layer is a kind of team.json.
type Layer string

// The layers. A later one wins.
const (
	BundledLayer Layer = "bundled"
	PluginLayer  Layer = "plugin"
	HomeLayer    Layer = "home"
	ProjectLayer Layer = "project"
)

// Origin is where a value was set.
type Origin struct {
	Layer Layer  `json:"layer"`
	File  string `json:"file,omitzero"` // neither file nor line for the bundled layer
	Line  int    `json:"line,omitzero"`
}

// String is the layer, with a plugin's name.
func (o Origin) String() string {
	if o.Layer == PluginLayer {
		return "plugin:" + filepath.Base(filepath.Dir(o.File))
	}
	return string(o.Layer)
}

// From names the layers that set key or anything inside it, such as "home+project".
func (r *Roster) From(key string) string {
	var layers []string
	for _, layer := range []Layer{BundledLayer, PluginLayer, HomeLayer, ProjectLayer} {
		var found []string
		for k, o := range r.Origins {
			if o.Layer == layer && (k == key || strings.HasPrefix(k, key+".") || strings.HasPrefix(k, key+"[")) {
				found = append(found, o.String())
			}
		}
		slices.Sort(found)
		layers = append(layers, slices.Compact(found)...)
	}
	return strings.Join(layers, "+")
}

// forget drops the origins of everything inside key.
func (l *loader) forget(key string) {
	maps.DeleteFunc(l.origins, func(k string, _ origin) bool { return strings.HasPrefix(k, key+".") })
}

// valueOrigins leaves out whatever merely holds values: objects, members and
// lists that add up. Any other list is one value.
func (l *loader) valueOrigins() map[string]Origin {
	values := map[string]Origin{}
	for key, at := range l.origins {
		_, list := l.origins[indexed(key, 0)]
		holder := at.layer.text[at.offset] == '{' && !list || key == "members" || l.added[key] != nil
		if !holder && !strings.HasSuffix(key, "]") {
			values[key] = at.exported()
		}
	}
	for key, elements := range l.added {
		for i, at := range elements {
			values[indexed(key, i)] = at.exported()
		}
	}
	return values
}

func (o origin) exported() Origin {
	if o.layer.kind == BundledLayer {
		return Origin{Layer: BundledLayer}
	}
	return Origin{o.layer.kind, o.layer.file, o.line()}
}

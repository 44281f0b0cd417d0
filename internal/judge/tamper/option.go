package tamper

import "strings"

// option is one value of a configuration, with the keys that lead to it.
type option struct {
	key   string // joined by dots
	scope string // the files, module or hook to which the table around it is limited
	value string
}

// options lists every value in the tree. Those of a table in a list are listed once for each of its scopes,
// so that widening an override gives new options.
func (n node) options(at option) (all []option) {
	if n.key != "" {
		at.key = strings.TrimPrefix(at.key+"."+n.key, ".")
		at.key = at.key[:min(len(at.key), longestDirective)]
	}
	if len(n.children) == 0 {
		at.value = n.value
		return []option{at}
	}
	scopes, scopeKey := n.scopes()
	if at.scope != "" || len(scopes) == 0 {
		scopes, scopeKey = []string{at.scope}, "none"
	}
	for _, scope := range scopes {
		at.scope = scope
		for _, child := range n.children {
			if child.key != scopeKey || scopeKey == "id" {
				all = append(all, child.options(at)...)
			}
		}
	}
	return all
}

func (n node) scopes() (scopes []string, key string) {
	if n.key != "" && !hasSuffix(n.key, "overrides") {
		return nil, ""
	}
	for _, name := range []string{"id", "module", "files", "path"} {
		for _, child := range n.children {
			if child.key != name {
				continue
			}
			for _, o := range child.options(option{scope: name}) {
				scopes = append(scopes, o.value)
			}
			return scopes[:min(len(scopes), maxSteps)], name
		}
	}
	return nil, ""
}

// tableOf returns the options of a file. Its top table is limited to nothing, whatever keys it has.
func tableOf(file string, content []byte) (all []option) {
	top := readTree(file, content)
	for len(top.children) == 1 && top.children[0].key == "" {
		top = top.children[0]
	}
	for _, child := range top.children {
		all = append(all, child.options(option{})...)
	}
	return all
}

package git

import (
	"context"
	"path"
	"slices"
	"strings"
)

// OutwardLink is a symbolic link that leads out of the repository.
type OutwardLink struct{ Path, Target string }

// OutwardLinks lists those that are new or changed between two snapshots.
func (r *Repo) OutwardLinks(ctx context.Context, from, to string) ([]OutwardLink, error) {
	isLink := func(e entry) bool { return e.mode == "120000" }
	changed, err := r.compare(ctx, from, to)
	changed = slices.DeleteFunc(changed, func(d difference) bool { return !isLink(d.to) })
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	tree, err := r.readTree(ctx, to)
	if err != nil {
		return nil, err
	}
	var names []string
	var links []entry
	for name, e := range tree {
		if isLink(e) {
			names, links = append(names, name), append(links, e)
		}
	}
	texts, err := r.readBlobs(ctx, links)
	if err != nil {
		return nil, err
	}
	targets := map[string]string{}
	for i, name := range names {
		targets[name] = texts[i]
	}
	var outward []OutwardLink
	for _, d := range changed {
		if leadsOut(d.Path, targets) {
			outward = append(outward, OutwardLink{d.Path, targets[d.Path]})
		}
	}
	return outward, nil
}

// leadsOut follows a path as the system would, through the links that targets has by their paths.
func leadsOut(name string, targets map[string]string) bool {
	const mostLinks = 40 // beyond these the system gives up too
	at, rest := ".", strings.Split(name, "/")
	for followed := 0; len(rest) > 0 && followed <= mostLinks; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		target, isLink := targets[next]
		switch {
		case next == ".." || path.IsAbs(target):
			return true
		case isLink:
			rest = append(strings.Split(target, "/"), rest...)
			followed++
		default:
			at = next
		}
	}
	return false
}

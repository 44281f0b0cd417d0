package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// contents compares versions of files. It reads only those that it needs, and many with one process.
type contents struct {
	repo    *Repo
	texts   map[string]string // by id
	wanted  map[string]entry  // by id
	answers map[[3]entry]bool
}

func (r *Repo) contents() *contents {
	return &contents{repo: r, texts: map[string]string{}, wanted: map[string]entry{}, answers: map[[3]entry]bool{}}
}

// settle calls judge, reads the files that it asked contains about, and calls it again, until it has had them all.
// Only the last call's answers are right, so each call must replace what the one before has found.
func (c *contents) settle(ctx context.Context, judge func()) error {
	for judge(); len(c.wanted) > 0; judge() {
		wanted := slices.Collect(maps.Values(c.wanted))
		texts, err := c.repo.readBlobs(ctx, wanted)
		if err != nil {
			return err
		}
		for i, e := range wanted {
			c.texts[e.id] = texts[i]
		}
		clear(c.wanted)
	}
	return nil
}

// contains reports whether now is seen to hold the change between from and to. It is for use inside settle.
func (c *contents) contains(now, from, to entry) bool {
	switch {
	case from == to || now == to:
		return true
	case now == from || !now.isRegular() || !to.isRegular() || from.exists() && !from.isRegular():
		return false
	case from.exists() && from.mode != to.mode && now.mode != to.mode:
		return false
	case now.id == to.id || from.id == to.id:
		return true
	}
	question := [3]entry{now, from, to}
	if answer, known := c.answers[question]; known {
		return answer
	}
	var lines [3][]string
	haveLines := true
	for i, e := range question {
		text, read := c.texts[e.id]
		switch {
		case !e.exists():
		case !read:
			c.wanted[e.id], haveLines = e, false
		case strings.Contains(text, "\x00"): // a binary file has no lines
			haveLines = false
		default:
			lines[i] = linesOf(text)
		}
	}
	if !haveLines {
		return false
	}
	c.answers[question] = hasChange(lines[0], lines[1], lines[2])
	return c.answers[question]
}

package roster

import (
	"slices"
	"strings"
)

// AddCommands appends, each on a line of its own, those that the list at path lacks.
// listed is what the file has there now.
func (d *Draft) AddCommands(listed, commands []Command, path ...string) error {
	all := slices.Clone(listed)
	for _, c := range commands {
		if !slices.ContainsFunc(all, c.Equal) {
			all = append(all, c)
		}
	}
	if len(all) == len(listed) {
		return nil
	}
	if d.find(path...).kind() == '[' {
		all = all[len(listed):]
	} else if err := d.openList(path); err != nil {
		return err
	}
	for _, c := range all {
		text, err := oneLine(c)
		if err == nil {
			err = d.become(d.appended(d.find(path...), text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// openList puts an empty list at path. It and the objects that lead there close on a line of their own.
func (d *Document) openList(path []string) error {
	for depth := 1; depth < len(path); depth++ {
		if d.Has(path[:depth]...) {
			continue
		}
		if err := d.put("{"+d.eol()+strings.Repeat(d.indentUnit(), depth)+"}", path[:depth]); err != nil {
			return err
		}
	}
	return d.put("["+d.eol()+strings.Repeat(d.indentUnit(), len(path))+"]", path)
}

package change

import (
	"errors"
	"fmt"
	"slices"

	"agent-team/internal/judge/verdict"
)

// trace returns where the finding's code is now, and writes its Whereabouts.
// The finding may name one of the present files, or one that was edited since.
func (s *sheet) trace(finding *Finding, present []string) spot {
	edits, err := s.editsSince(finding.On)
	paths := pathsBefore(edits, present)
	path, line := verdict.Files{Changed: paths, All: paths}.Locate(finding.Text)
	then := spot{path, int64(line)}
	if path == "" {
		return then
	}
	if err != nil && line > 0 {
		finding.Whereabouts = "The code that it was found in is not on record, so its line is not known."
		return spot{path, 0}
	}
	now, fate := carry(then, edits)
	switch {
	case fate == fileGone:
		finding.Whereabouts = "Its file is gone."
	case fate == lineGone:
		finding.Whereabouts = "Its line is gone."
	case fate == rewritten:
		finding.Whereabouts = fmt.Sprintf("Its line was rewritten, and is now %s.", now)
	case now != then:
		finding.Whereabouts = fmt.Sprintf("Its code is now at %s.", now)
	default:
		finding.Whereabouts = ""
	}
	return now
}

func (s spot) String() string {
	if s.line == 0 {
		return s.path
	}
	return fmt.Sprintf("%s:%d", s.path, s.line)
}

func (s *sheet) editsSince(commit string) ([]File, error) {
	if commit == "" {
		return nil, errors.New("the commit is not known")
	}
	if edits, known := s.edits[commit]; known {
		return edits, nil
	}
	patch, err := s.Since(commit)
	if err != nil {
		return nil, err
	}
	edits, err := parseWhole(patch)
	if err == nil {
		s.edits[commit] = edits
	}
	return edits, err
}

// pathsBefore lists the present files and the edited ones, by the names that they had before the edits.
func pathsBefore(edits []File, present []string) (paths []string) {
	isEdited := map[string]bool{}
	for _, f := range edits {
		isEdited[f.Path] = true
		if f.oldPath != "" {
			paths = append(paths, f.oldPath)
		}
	}
	for _, path := range present {
		if !isEdited[path] {
			paths = append(paths, path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

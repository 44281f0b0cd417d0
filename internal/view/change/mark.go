package change

import "slices"

// Mark is a place that the reader has pointed at, such as that of a comment which is not sent yet.
type Mark struct {
	ID   string `json:"id"`
	On   string `json:"on"` // the commit whose file and line these are
	File string `json:"file"`
	Line int64  `json:"line"` // 0 for the whole file
}

// follow returns the marks whose code is still in one of the drawn files, each at the place where that code is now.
func follow(parts []Part, drawn []File, marks []Mark) (found []Mark) {
	for _, part := range parts {
		s := sheet{Part: part, edits: map[string][]File{}}
		for _, mark := range marks {
			edits, err := s.editsSince(mark.On)
			if err != nil {
				continue // the page then says that its line is not there
			}
			now, fate := carry(spot{mark.File, mark.Line}, edits)
			isItsFile := func(f File) bool { return f.Commit == part.Commit && f.Path == now.path }
			isFound := slices.ContainsFunc(found, func(m Mark) bool { return m.ID == mark.ID })
			if (fate == kept || fate == rewritten) && !isFound && slices.ContainsFunc(drawn, isItsFile) {
				found = append(found, Mark{ID: mark.ID, On: part.Commit, File: now.path, Line: now.line})
			}
		}
	}
	return found
}

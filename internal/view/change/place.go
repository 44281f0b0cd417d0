package change

import (
	"fmt"
	"slices"
	"strings"
)

// Diff is a change to be drawn.
type Diff struct {
	Note  string // what a reader must know of it, such as why it is empty
	Parts []Part
	Marks []Mark // that the reader has made, on this diff or on an earlier one of the same work
}

// Part is the difference between two snapshots. A run that has no result yet has a part for each subtask.
type Part struct {
	Subtask string // "" when it holds the work of all
	Patch   string
	Commit  string // of its new side

	// Since returns the patch that leads from a commit to the part's new side.
	Since func(commit string) (string, error)
	// Read returns a file of the part's new side.
	Read func(path string) (string, error)
	// Paths lists the files of that side. When it is nil, no file is drawn that the work has never touched.
	Paths func() ([]string, error)
}

// Finding is a judge's remark. Its text begins with the place that it is about.
type Finding struct {
	Anchor  string // the id of its element, for links
	Subtask string // whose work it is about; "" for the whole
	On      string // the commit whose lines its text names; "" when that is not known
	Heading string // its id, weight, finder and state
	Text    string
	Open    bool

	Outcome, Script, Output string // of its repro, if it has one
	Proof                   string // what the script printed when it showed the defect, if it no longer does

	Whereabouts string // why it does not stand where its text says; Place writes it
}

// Place returns the files of the parts, with each finding at the code that it was raised on, wherever that is now.
// A file that is not changed is added for a finding's sake. The other findings name no file that is there.
func Place(parts []Part, findings []Finding) (files []File, others []Finding, err error) {
	sheets := make([]*sheet, len(parts))
	for i, part := range parts {
		parsed, err := Parse(part.Patch)
		if err != nil {
			return nil, nil, err
		}
		sheets[i] = &sheet{Part: part, files: parsed, edits: map[string][]File{}}
	}
	for _, finding := range findings {
		inChanged := func(s *sheet) bool { return s.concerns(finding) && s.takeInChanged(&finding) }
		inUnchanged := func(s *sheet) bool { return s.concerns(finding) && s.takeInUnchanged(&finding) }
		if !slices.ContainsFunc(sheets, inChanged) && !slices.ContainsFunc(sheets, inUnchanged) {
			others = append(others, finding)
		}
	}
	for _, s := range sheets {
		for _, file := range s.files {
			file.Commit = s.Commit
			files = append(files, file)
		}
	}
	return files, others, nil
}

// sheet is a part that findings are being put on.
type sheet struct {
	Part
	files []File
	edits map[string][]File // by the commit that they lead from; findings of one verdict share it
}

func (s *sheet) concerns(finding Finding) bool {
	return s.Subtask == "" || finding.Subtask == "" || s.Subtask == finding.Subtask
}

// takeInChanged reports whether the finding is about a file that is drawn already, and puts it there.
func (s *sheet) takeInChanged(finding *Finding) bool {
	paths := make([]string, len(s.files))
	for i, f := range s.files {
		paths[i] = f.Path
	}
	now := s.trace(finding, paths)
	i := slices.Index(paths, now.path)
	if i >= 0 {
		s.put(*finding, &s.files[i], now)
	}
	return i >= 0
}

// takeInUnchanged reports whether the finding is about any other file, and adds that file with the finding in it.
func (s *sheet) takeInUnchanged(finding *Finding) bool {
	var paths []string
	if s.Paths != nil {
		paths, _ = s.Paths() // without them, the finding is listed apart
	}
	now := s.trace(finding, paths)
	if now.path == "" {
		return false
	}
	if _, err := s.Read(now.path); err != nil {
		return false
	}
	file := File{Path: now.path, What: "not changed", IsUnchanged: true}
	s.put(*finding, &file, now)
	s.files = append(s.files, file)
	return true
}

// put sets the finding under its line or else at the top of its file, and unfolds the file for an open one.
func (s *sheet) put(finding Finding, file *File, now spot) {
	if now.line > 0 && file.indexOf(now.line) < 0 && file.LeftOut == 0 {
		text, _ := s.Read(file.Path) // without it, the finding stands at the top of the file
		file.addExcerpt(now.line, slices.Collect(strings.Lines(text)))
	}
	place := &file.Findings
	if at := file.indexOf(now.line); at >= 0 {
		place = &file.Lines[at].Findings
	}
	*place = append(*place, finding)
	file.Count++
	file.addToDigest(fmt.Sprint(finding))
	if finding.Open {
		file.Fold = ""
	}
}

// indexOf returns where in Lines the new side's line with this number is, or -1.
func (f *File) indexOf(number int64) int {
	return slices.IndexFunc(f.Lines, func(l Line) bool { return number > 0 && l.New == number })
}

// addExcerpt draws a line that no hunk has, with its neighbours. The code is the whole file.
func (f *File) addExcerpt(number int64, code []string) {
	const around = 2
	if number > int64(len(code)) {
		return
	}
	at := slices.IndexFunc(f.Lines, func(l Line) bool { return l.New > number })
	for at >= 0 && f.Lines[at].Kind != "hunk" {
		at--
	}
	if at < 0 {
		at = len(f.Lines)
	}
	var growth int64 // of the file above the excerpt
	for _, l := range f.Lines[:at] {
		growth += min(l.New, 1) - min(l.Old, 1)
	}
	excerpt := []Line{{Kind: "hunk", Text: "not changed"}}
	for n := max(1, number-around); n <= min(int64(len(code)), number+around); n++ {
		if f.indexOf(n) < 0 {
			text := strings.TrimSuffix(code[n-1], "\n")
			excerpt = append(excerpt, Line{Kind: "same", Old: n - growth, New: n, Text: text})
		}
	}
	f.Lines = slices.Insert(f.Lines, at, excerpt...)
	f.addToDigest(fmt.Sprint(excerpt))
}

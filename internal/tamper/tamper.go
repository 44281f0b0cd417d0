// Package tamper finds the ways in which a change weakens the tests that judge it.
//
// It reads file contents and starts nothing.
package tamper

// File is one changed path, with slashes, relative to where the gates run.
// Before or After is nil where the file does not exist.
type File struct {
	Path          string
	Before, After []byte
}

// The kinds of Fact.
const (
	TestDeleted      = "test_deleted"
	TestSkipped      = "test_skipped"
	AssertionRemoved = "assertion_removed"
	GateEdited       = "gate_edited"
)

// Fact is one weakening.
type Fact struct{ Kind, Detail string }

// Report is what a change did to the tests and gates.
type Report struct {
	Facts   []Fact
	Restore []string
	Added   []string
}

// Relevant reports whether Inspect needs the contents of the file.
func Relevant(path string, gates []string) bool { return false }

// Inspect compares the two versions of the files.
func Inspect(files []File, gates []string) Report { return Report{} }

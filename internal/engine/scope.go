package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"agent-team/internal/journal"
)

// Scope names the steps of one job. The same code asks for the same names on
// every resume, which is how a finished step is found again.
type Scope struct {
	Log  *Journal
	Job  journal.JobID
	path string
}

// Scope returns the top scope of a job.
func (j *Journal) Scope(job journal.JobID) Scope { return Scope{Log: j, Job: job, path: string(job)} }

// In returns a scope inside s, such as In("try", 2).
func (s Scope) In(name string, n int) Scope {
	s.path = fmt.Sprintf("%s/%s%d", s.path, name, n)
	return s
}

// On returns a scope inside s for work on these inputs. Different inputs give a different scope, whose steps run
// afresh.
func (s Scope) On(inputs ...string) Scope {
	s.path += "/" + Digest(inputs...)
	return s
}

// Key names a step of the scope in the journal.
func (s Scope) Key(name string) string { return s.path + "/" + name }

// Finished returns the event of the step, if it has one.
func (s Scope) Finished(name string) (journal.Event, bool) { return s.Log.Finished(s.Key(name)) }

// Digest returns a short hash of the parts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// Package bench measures what agent-team adds to its members' own time and tokens. It has only tests:
//
//	go test ./internal/bench -run '^$' -bench .
//
// prints each figure beside a baseline from the same run. Counts and sizes do not
// depend on the machine, so ordinary tests hold them to their targets; no test asserts a time.
package bench

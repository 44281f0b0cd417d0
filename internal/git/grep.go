package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Match is a line of a file.
type Match struct {
	File string
	Line int // from 1
	Text string
}

// Grep returns the lines of the commit's text files that match any of the extended regular expressions.
func (r *Repo) Grep(ctx context.Context, commit string, patterns []string) ([]Match, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	out, err := r.git.input(strings.Join(patterns, "\n")+"\n").
		run(ctx, "grep", "-I", "-E", "-n", "-z", "--no-color", "--no-column", "--full-name", "-f", "-", commit, "--")
	if err != nil && !answeredNo(err) {
		return nil, fmt.Errorf("search the files of %s: %w", commit, err)
	}
	var matches []Match
	for out != "" {
		var file, number, text string
		file, out, _ = strings.Cut(out, "\x00")
		number, out, _ = strings.Cut(out, "\x00")
		text, out, _ = strings.Cut(out, "\n")
		line, _ := strconv.Atoi(number) // they are digits
		matches = append(matches, Match{File: strings.TrimPrefix(file, commit+":"), Line: line, Text: text})
	}
	return matches, nil
}

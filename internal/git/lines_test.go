package git

import (
	"strings"
	"testing"
)

func TestHasChange(t *testing.T) {
	// Each letter is a line.
	tests := []struct {
		name, from, to, now string
		want                bool
	}{
		{"an edit elsewhere", "abcd", "aXcd", "aXcM", true},
		{"an edit of the next line", "abcd", "aXcd", "aXMd", true},
		{"a line added inside it", "ad", "aXYd", "aXMYd", true},
		{"a line added after it", "a", "aX", "aXM", true},
		{"all else removed", "abc", "aXc", "X", true},
		{"a new file that has grown", "", "XY", "MXYM", true},
		{"the line changed otherwise", "abcd", "aXcd", "aMcd", false},
		{"the old line beside the new", "abcd", "aXcd", "abXcd", false},
		{"one of its lines reworded", "ad", "aXYZd", "aXMZd", false},
		{"one of its two parts taken back", "abcde", "XbcdY", "Xbcde", false},
		{"its line at another place", "abcde", "aXbcde", "abcdXe", false},
		{"its line where there was one already", "aXbcd", "aXbcXd", "aXbcdM", false},
		{"a removal, and an edit elsewhere", "abcde", "acde", "acdM", true},
		{"a removal, and its neighbours too", "abcde", "abde", "ae", true},
		{"a removed line that is back", "abcde", "acde", "abcdM", false},
		{"a removed line that was changed instead", "abcde", "acde", "aMcde", false},
		{"a removal at the start that was changed instead", "abc", "bc", "Mbc", false},
		{"a removal at the end that was changed instead", "abc", "ab", "abM", false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := hasChange(strings.Split(tt.now, ""), strings.Split(tt.from, ""), strings.Split(tt.to, ""))
			if got != tt.want {
				t.Errorf("%q has the change from %q to %q: got %t", tt.now, tt.from, tt.to, got)
			}
		})
	}
}

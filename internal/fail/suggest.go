package fail

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the valid word that was most likely meant, or "" when none is near.
func Closest(word string, valid []string) string {
	best, limit := "", max(2, len(word)/3)+1
	for _, v := range valid {
		typed, meant := strings.ToLower(word), strings.ToLower(v)
		d := levenshtein.ComputeDistance(typed, meant)
		if d == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(typed))), slices.Sorted(slices.Values([]rune(meant)))) {
			d = 0 // two letters swapped is the likeliest slip of all: "stauts" is status, not stats
		}
		if d < limit && d < len(word) {
			best, limit = v, d
		}
	}
	return best
}

// Choices lists the valid values for a refused word, led by a suggestion when one is near.
func Choices(word string, valid []string) string {
	if len(valid) == 0 {
		return "there are none"
	}
	list := "valid values: " + strings.Join(valid, ", ")
	if near := Closest(word, valid); near != "" {
		return fmt.Sprintf("did you mean %q? %s", near, list)
	}
	return list
}

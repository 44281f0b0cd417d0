package discover

import (
	"fmt"
	"testing"
)

func TestReadAnswer(t *testing.T) {
	tests := []struct{ name, reply, want string }{
		{"plain", "TEST: prove t\nSETUP: ./configure\nCHECK: perlcritic lib", "[{[./configure] prove t false} {[./configure] perlcritic lib true}]"},
		{"as models decorate it", "I read the CI.\n```\n- **Test:** `prove t`\r\n```\n", "[{[] prove t false}]"},
		{"nothing to propose", "SETUP: none\nTEST: None.\n", "[]"},
		{"prose", "There is no way to test this.", "[]"},
		{"a repeat, and one that deploys", "TEST: prove t\nCHECK: prove t\nTEST: make deploy", "[{[] prove t false}]"},
	}
	for _, tt := range tests {
		got := fmt.Sprint(readAnswer(tt.reply, func(command string) bool { return command != "make deploy" }))
		if got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

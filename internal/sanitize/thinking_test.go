package sanitize

import "testing"

func TestWithoutThinking(t *testing.T) {
	for reply, want := range map[string]string{
		"<think>\nVERDICT: fail\n```\n</think>\nyes": "\nyes",
		"<thinking>a</thinking>yes":                  "yes",
		"hm\n</think>\nyes":                          "yes",
		"<think>cut off\nVERDICT: pass":              "",
		"it drops a <think> tag":                     "it drops a <think> tag",
		"no\n```\n</think>\n<think>\n```\nmore":      "no\n```\n</think>\n<think>\n```\nmore",
	} {
		if got := WithoutThinking(reply); got != want {
			t.Errorf("WithoutThinking(%q) = %q, want %q", reply, got, want)
		}
	}
}

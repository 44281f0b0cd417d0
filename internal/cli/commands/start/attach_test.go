package start

import "testing"

func TestAttachmentsDifferInMoreThanCase(t *testing.T) {
	all := attachments{}
	all.add("Shot.png", []byte("one"))
	if got := all.add("shot.png", []byte("two")); got != "shot-2.png" {
		t.Errorf("the second is named %s, which on a Mac is the first one's file", got)
	}
}

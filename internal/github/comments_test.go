package github

import (
	"encoding/json"
	"testing"
)

func TestADraftIsWrittenWhenItIsPublished(t *testing.T) {
	const draft = `{"createdAt": "2030-01-01T00:00:00Z", "publishedAt": "2030-01-02T00:00:00Z", "lastEditedAt": null}`
	var node commentNode
	if err := json.Unmarshal([]byte(draft), &node); err != nil {
		t.Fatal(err)
	}
	if written := node.comment().Written; written.Day() != 2 {
		t.Errorf("written at %v", written)
	}
}

package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"agent-team/internal/proc"
)

// InAction reports whether action/team.sh has started this process.
func InAction(env []string) bool { return proc.Getenv(env, "AGENT_TEAM_ACTION") != "" }

// Labelled is an issue or a pull request as it stood when it got a label.
type Labelled struct {
	Number int       `json:"number"`
	Title  string    `json:"title"`
	Body   string    `json:"body"`
	At     time.Time `json:"updated_at"`
}

// AtLabel returns the issue with this number as it stood when its label started the action.
// It returns nil outside the action, and when something else has started it.
func AtLabel(env []string, number int) (*Labelled, error) {
	var event struct {
		Action string    `json:"action"`
		Issue  *Labelled `json:"issue"`
		Pull   *Labelled `json:"pull_request"`
	}
	var err error
	if file := proc.Getenv(env, "GITHUB_EVENT_PATH"); file != "" && InAction(env) {
		err = readJSON(file, &event)
	}
	if err != nil {
		return nil, fmt.Errorf("read the event that started the action: %w", err)
	}
	labelled := cmp.Or(event.Issue, event.Pull)
	if event.Action != "labeled" || labelled == nil || labelled.Number != number {
		labelled = nil
	}
	return labelled, nil
}

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

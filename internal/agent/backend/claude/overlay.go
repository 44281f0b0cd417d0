package claude

import (
	"encoding/json"
	"strings"

	"agent-team/internal/agent/backend"
)

// overlay is the file for --settings, which overrides all settings but an administrator's. Its lists add to theirs.
type overlay struct {
	Env         map[string]string `json:"env,omitempty"`
	Model       string            `json:"model,omitempty"`
	Permissions struct {
		Allow []string `json:"allow,omitempty"`
		Deny  []string `json:"deny,omitempty"`
	} `json:"permissions,omitzero"`
	Sandbox struct {
		Enabled *bool `json:"enabled"`
	} `json:"sandbox,omitzero"`
	Hooks struct {
		PreToolUse        []hook `json:",omitempty"`
		PermissionRequest []hook `json:",omitempty"`
	} `json:"hooks,omitzero"`

	KeyHelper           *string `json:"apiKeyHelper,omitempty"` // "" turns it off
	AWSAuthRefresh      *string `json:"awsAuthRefresh,omitempty"`
	AWSCredentialExport *string `json:"awsCredentialExport,omitempty"`
	GCPAuthRefresh      *string `json:"gcpAuthRefresh,omitempty"`

	holdsKey bool
}

// command is the field for one of credentialCommands.
func (o *overlay) command(key string) **string {
	return map[string]**string{
		keyHelper: &o.KeyHelper, "awsAuthRefresh": &o.AWSAuthRefresh,
		"awsCredentialExport": &o.AWSCredentialExport, "gcpAuthRefresh": &o.GCPAuthRefresh,
	}[key]
}

// hook is a shell script that the CLI runs for the tools that match.
type hook struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

func hookFor(tools, script string) hook { return hook{tools, []hookCommand{{"command", script}}} }

// files is empty when there is nothing to override.
func (o overlay) files() []backend.FileArg {
	if text := asJSON(o); text != "{}" {
		return []backend.FileArg{{Flag: "--settings", Text: text, HoldsKey: o.holdsKey}}
	}
	return nil
}

// asJSON writes as the CLI does, which leaves <, > and & as they are.
func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it holds only text
	return strings.TrimSpace(text.String())
}

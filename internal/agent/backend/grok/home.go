package grok

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
	"agent-team/internal/project/guidance"
)

const loginHint = "log in with: grok login, or set XAI_API_KEY"

// home is the folder in which the CLI keeps its login, settings and conversations. We only read it.
type home string

func homeOf(env []string) home {
	return home(cmp.Or(proc.Getenv(env, "GROK_HOME"), filepath.Join(proc.Getenv(env, "HOME"), ".grok")))
}

func (h home) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(string(h), name))
	return string(data)
}

// conversation returns the folder that holds the conversation, or "".
func (h home) conversation(id string) string {
	root := filepath.Join(string(h), "sessions")
	projects, _ := os.ReadDir(root)
	for _, project := range projects {
		folder := filepath.Join(root, project.Name(), id)
		if _, err := os.Stat(filepath.Join(folder, "summary.json")); err == nil {
			return folder
		}
	}
	return ""
}

// stopReason returns why the conversation's latest turn ended, from the CLI's own record of it.
func (h home) stopReason(id string) (reason string) {
	file, err := os.Open(filepath.Join(h.conversation(id), "updates.jsonl"))
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	end := make([]byte, min(info.Size(), 16<<10))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end)))
	for line := range strings.Lines(string(end[:n])) {
		switch update := gjson.Get(line, "params.update"); update.Get("sessionUpdate").Str {
		case "user_message_chunk":
			reason = ""
		case "turn_completed":
			reason = update.Get("stop_reason").Str
		}
	}
	return reason
}

// commandFiles are those through which a project that the user trusts starts programs, and for which the CLI has no switch.
var commandFiles = []string{".grok/hooks", ".grok/plugins", ".grok/config.toml", ".grok/lsp.json", ".mcp.json"}

// checkTrust refuses a consult for which the CLI would run the project's commands.
func checkTrust(req backend.Request) *backend.Error {
	var found string
	userHome := backend.Ancestors(proc.Getenv(req.Env, "HOME"))[0]
	for _, folder := range backend.Ancestors(req.Dir) {
		for _, name := range commandFiles {
			if path := filepath.Join(folder, name); folder != userHome && req.Stat(path) != nil {
				found = cmp.Or(found, path)
			}
		}
		if req.Stat(filepath.Join(folder, ".git")) != nil {
			break
		}
	}
	if found == "" {
		return nil
	}
	if folder := trustedFolder(req); folder != "" {
		return backend.Errorf(backend.Refused, "grok trusts %s, so it would run the commands in %s, and a consult must run none", folder, found).
			WithHint("remove that folder from %s, or use --work", filepath.Join(string(homeOf(req.Env)), trustFile))
	}
	return nil
}

const trustFile = "trusted_folders.toml"

// trustedFolder returns the folder whose trust covers the call's directory, or "".
func trustedFolder(req backend.Request) string {
	folders := backend.Ancestors(req.Dir)
	// A linked worktree has the trust of its main checkout.
	if main := backend.LinkedGit(backend.RepositoryRoot(req.Dir, "/")); main != "" {
		folders = append(folders, backend.Ancestors(main)...)
	}
	entry := regexp.MustCompile(`\[folders\.["'](.*)["']\][^\[]*trusted\s*=\s*true`)
	for _, match := range entry.FindAllStringSubmatch(homeOf(req.Env).read(trustFile), -1) {
		if slices.Contains(folders, match[1]) {
			return match[1]
		}
	}
	return ""
}

// instructionsOf is zero where the CLI loads none of the project's. Where it does, it has no switch for them.
func instructionsOf(req backend.Request) backend.Instructions {
	kept := backend.OwnerOf(req.Env).Instructions()
	if kept == "" || trustedFolder(req) == "" {
		return backend.Instructions{}
	}
	names := []string{"Agents.md", "Claude.md", "CLAUDE.md", "CLAUDE.local.md", "AGENT.md", "AGENTS.md", ".claude/CLAUDE.md"}
	for _, folder := range guidance.RuleFolders {
		names = slices.Concat(names, guidance.Rules(kept, folder), guidance.Rules(req.Dir, folder))
	}
	slices.Sort(names)
	return req.Instructions(false, slices.Compact(names)...)
}

// login fails only when nothing could hold a credential. The CLI's own answer waits for the network.
func login(_ string, env []string) error {
	h := homeOf(env)
	variables := []string{"XAI_API_KEY", "GROK_CODE_XAI_API_KEY", "GROK_DEPLOYMENT_KEY", "GROK_AUTH_PROVIDER_COMMAND", "GROK_MODELS_BASE_URL"}
	settings := h.read("config.toml") + h.read("managed_config.toml")
	isNamed := func(word string) bool { return strings.Contains(settings, word) }
	_, stored := os.Stat(filepath.Join(string(h), "auth.json"))
	_, managed := os.Stat("/etc/grok")
	if !os.IsNotExist(stored) || !os.IsNotExist(managed) || proc.AnySet(env, variables...) ||
		slices.ContainsFunc([]string{"_key", "auth", "base_url"}, isNamed) {
		return nil
	}
	return backend.Errorf(backend.LoggedOut, "grok is not logged in").WithHint(loginHint)
}

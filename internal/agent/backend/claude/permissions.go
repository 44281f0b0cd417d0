package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// permissions names every tool on offer. That is what keeps a consult read-only, and it halves a worker's requests.
func permissions(req backend.Request) []string {
	tools, allowed := []string{"Read", "Grep", "Glob"}, []string{}
	args := []string{"--permission-mode", "dontAsk", "--setting-sources", "user", "--safe-mode"}
	if req.Mode == backend.Worker {
		// Edit and Write are not among the allowed: acceptEdits grants them inside the directory only.
		tools, allowed = append(tools, "Bash", "Edit", "Write"), append(allowed, "Bash")
		args = []string{"--permission-mode", "acceptEdits"}
	}
	if _, err := os.Stat(filepath.Join(managedDir, "managed-mcp.json")); err == nil {
		args = append(args, "--disallowedTools", "mcp__*") // the CLI exits at any flag that leaves those servers out
	} else {
		args = append(args, "--strict-mcp-config")
	}
	if req.Web {
		tools, allowed = append(tools, "WebSearch", "WebFetch"), append(allowed, "WebSearch", "WebFetch")
	}
	args = append(args, "--tools", strings.Join(tools, ","))
	if len(allowed) > 0 {
		args = append(args, "--allowedTools", strings.Join(allowed, ","))
	}
	return args
}

// deny passes on what the owner's settings forbid. What they want to be asked about is forbidden too, since nobody is
// there to ask. The exception is a whole tool: calling a member is the owner's yes to the tools of its mode.
func (c *call) deny() {
	asked := slices.DeleteFunc(slices.Clone(c.settings.ask), isWholeTool)
	for _, rule := range slices.Concat(c.settings.deny, asked) {
		c.overlay.Permissions.Deny = append(c.overlay.Permissions.Deny, c.anchored(rule)...)
	}
}

func isWholeTool(rule setting) bool {
	return rule.file.scope != managedScope && !strings.Contains(strings.TrimSuffix(rule.value, "(*)"), "(")
}

// anchored returns a rule as it must be written in another file. One for a path of the checkout also gets a twin for the worktree.
func (c *call) anchored(rule setting) []string {
	tool, path, _ := strings.Cut(strings.TrimSuffix(rule.value, ")"), "(")
	switch {
	case !slices.Contains([]string{"Read", "Edit", "Write", "Grep", "Glob"}, tool):
		return []string{rule.value}
	case strings.HasPrefix(path, "//"):
		path = path[1:]
	case strings.HasPrefix(path, "/"):
		path = rule.file.root + path
	case strings.HasPrefix(path, "~/"):
		path = home.Expand(path, proc.Getenv(c.Env, "HOME"))
	default: // it starts from the call's directory
		return []string{rule.value}
	}
	rules := []string{tool + "(/" + path + ")"}
	if inside, ok := strings.CutPrefix(path, c.owner.Checkout+"/"); ok && c.owner.Checkout != "" {
		rules = append(rules, tool+"(/"+c.Dir+"/"+inside+")")
	}
	return rules
}

const granted = `echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`

// fence lets a worker edit every file of its directory but git's own, and no other. No rule can say either: the CLI
// always asks about files such as .vscode/settings.json, and the user's rules can open any folder. So hooks do.
func (c *call) fence() {
	var inside []string // patterns for the JSON that a hook reads, in which the CLI has made the path absolute
	for _, dir := range slices.Compact([]string{c.Dir, backend.Ancestors(c.Dir)[0]}) {
		inside = append(inside, "*"+sanitize.ShellWord(`"file_path":`+strings.TrimSuffix(asJSON(dir+"/"), `"`))+"*")
		c.overlay.Permissions.Deny = append(c.overlay.Permissions.Deny, "Edit(/"+dir+"/**/.git)", "Edit(/"+dir+"/**/.git/**)")
	}
	own, hooks := strings.Join(inside, "|"), &c.overlay.Hooks
	hooks.PreToolUse = []hook{hookFor("Edit|Write",
		fmt.Sprintf(`case $(cat) in %s) ;; *) echo 'That file is outside your directory.' >&2; exit 2;; esac`, own))}
	// The CLI suggests adding a directory when a link leads out of this one.
	hooks.PermissionRequest = []hook{hookFor("Edit|Write",
		fmt.Sprintf(`case $(cat) in *'"type":"addDirectories"'*) ;; %s) %s;; esac`, own, granted))}

	asksForShell := func(rule setting) bool { return isWholeTool(rule) && strings.HasPrefix(rule.value, "Bash") }
	if slices.ContainsFunc(c.settings.ask, asksForShell) {
		hooks.PermissionRequest = append(hooks.PermissionRequest, hookFor("Bash", "cat >/dev/null; "+granted))
	}
}

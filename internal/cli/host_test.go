package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/cli/usage"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

const hostedRoster = `{"members": [
  {"name": "lead", "provider": "anthropic", "invoke": {"method": "current-session"}},
  {"name": "judge", "provider": "anthropic", "model": "opus", "invoke": {"method": "claude-ask"}},
  {"name": "steady", "provider": "anthropic", "model": "sonnet", "invoke": {"method": "agent-tool"}},
  {"name": "quick", "provider": "anthropic", "model": "haiku", "invoke": {"method": "agent-tool"}}],
"assignment": {"orchestrator": "lead", "executor": {"default": "steady", "trivial": "quick"}, "plan_auditor": "judge", "verifier": "judge"}}`

const hostedPlan = `{"subtasks": [
  {"id": "early", "tier": "trivial", "goal": "Make early.txt.", "acceptance": ["It is final."], "test": "grep -c version early.txt"},
  {"id": "late", "tier": "default", "goal": "Make late.txt.", "acceptance": ["It is final."], "test": "grep -c version late.txt"}]}`

// cast is the model behind a host session, its subagents and the judge. The host and the subagents take
// every id, path, model and command from what their tools return, as a model with no memory would have to.
type cast struct {
	// With background, early needs a rework, and late does nothing until that is handed in.
	// Without it the subagents run in the foreground, so that the whole run is one turn.
	background bool
	reworked   chan struct{}

	mu       sync.Mutex
	todo     []hostStep
	last     hostStep
	taken    map[string]bool   // requests
	agents   map[string]string // a subagent's id, by channel
	replies  map[string]string // the command to give when a subagent finishes, by its id
	notified int
	outputs  []string // of team
}

type hostStep struct {
	model.ToolCall
	then func(result string)
}

// capture returns the first group of the first match, or "".
func capture(pattern, text string) string { return usage.Arg(captures(pattern, text), 0) }

func (c *cast) answer(req model.Request) model.Response {
	switch {
	case strings.Contains(req.Body, "# Lead a team run"):
		return c.host(req)
	case slices.Contains(req.Tools, "Write"):
		return c.subagent(req)
	case strings.Contains(req.Prompt, "final version") && len(req.Earlier) > 0:
		return model.Say("F1: fixed\nVERDICT: pass")
	case strings.Contains(req.Prompt, "final version"):
		return model.Say("VERDICT: pass")
	case strings.Contains(req.Prompt, "rough version"):
		return model.Say("BUGS\n- [F1] blocking: early.txt:1 it is a draft\n\nVERDICT: fail")
	default:
		return model.Say("VERDICT: approve")
	}
}

func (c *cast) host(req model.Request) model.Response {
	c.mu.Lock()
	defer c.mu.Unlock()
	if results := toolResults(req); len(results) > 0 {
		switch result := results[len(results)-1]; {
		case result.IsError:
			return model.Say("A tool failed: " + result.Text)
		case c.last.then != nil:
			c.last.then(result.Text)
		}
	}
	finished := captures(`<task-id>(\w+)</task-id>`, gjson.Get(req.Body, "messages").Raw)
	for _, agent := range finished[c.notified:] {
		c.team(c.replies[agent])
	}
	c.notified, c.last = len(finished), hostStep{}
	if len(c.todo) == 0 {
		return model.Say("That is all for now.")
	}
	c.last, c.todo = c.todo[0], c.todo[1:]
	return model.Call(c.last.Name, c.last.Input)
}

func (c *cast) do(tool string, input any, then func(string)) {
	c.todo = append(c.todo, hostStep{model.ToolCall{Name: tool, Input: input}, then})
}

func (c *cast) team(command string) { c.do("Bash", model.Input{"command": command}, c.follow) }

// follow does as an output of team says.
func (c *cast) follow(output string) {
	c.outputs = append(c.outputs, output)
	for _, request := range captures(`(?m)^(request .*(?:\n  .*)+)`, output) {
		id, reply := capture(`request (\w+)`, request), capture(`: (team reply \S+ \S+ --wait)`, request)
		if c.taken[id] {
			continue
		}
		if c.taken[id] = true; strings.Contains(request, "for a subagent") {
			c.delegate(request, reply)
			continue
		}
		answer := "VERDICT: pass"
		if strings.Contains(request, "for you: plan") {
			answer = hostedPlan
		}
		c.do("Read", model.Input{"file_path": capture(`read (.+)`, request)}, nil)
		c.do("Write", model.Input{"file_path": capture(`write your answer to (.+)`, request), "content": answer}, nil)
		c.team(reply)
	}
	// A reply that is due waits for news too.
	due := slices.ContainsFunc(c.todo, func(s hostStep) bool { return s.Name == "Bash" || s.Name == "Agent" && !c.background })
	if next := capture(`(?m): (team next \S+)$`, output); next != "" && !due {
		c.team(next)
	}
}

func (c *cast) delegate(request, reply string) {
	channel, prompt := capture(`channel: (\S+)`, request), capture(`prompt: (.+)`, request)
	if strings.Contains(request, "send it to the subagent that had this channel") {
		agent := c.agents[channel]
		c.replies[agent] = reply
		c.do("SendMessage", model.Input{"to": agent, "message": prompt, "summary": "rework"}, nil)
		return
	}
	input := map[string]any{"description": "team subtask", "prompt": prompt, "model": capture(`model: (\w+)`, request), "run_in_background": c.background}
	c.do("Agent", input, func(result string) {
		agent := capture(`agentId: (\w+)`, result)
		if c.agents[channel], c.replies[agent] = agent, reply; !c.background {
			c.team(reply)
		}
	})
}

func (c *cast) subagent(req model.Request) model.Response {
	read := model.Call("Read", model.Input{"file_path": capture(`Read (\S+) and do as it says`, req.Prompt)})
	if len(req.Results) == 0 {
		return read
	}
	brief, again := req.Results[0].Text, len(req.Earlier) > 0
	exec := capture("`(team exec \\S+ \\S+ --) COMMAND`", brief)
	subtask, text := capture(`(\S+) --`, exec), "final version\n"
	switch {
	case !c.background:
	case subtask == "late":
		select {
		case <-c.reworked:
		case <-req.Gone:
		}
	case !again:
		text = "rough version\n"
	case len(req.Results) == 4:
		close(c.reworked)
	}
	file := filepath.Join(capture(`Your directory is (\S+),`, brief), subtask+".txt")
	return model.Steps(read,
		model.Call("Write", model.Input{"file_path": file, "content": text}),
		model.Call("Bash", model.Input{"command": exec + " " + capture(`(grep -c version \w+\.txt)`, brief)}),
		model.Call("Write", model.Input{"file_path": capture(`write your summary to (\S+)`, brief), "content": "Wrote it."}),
		model.Say("Done."))(req)
}

// toolResults is every result in the conversation, where Request.Results has only those since the latest prompt.
func toolResults(req model.Request) []model.ToolResult {
	var results []model.ToolResult
	for _, block := range gjson.Get(req.Body, `messages.#.content|@flatten|#(type=="tool_result")#`).Array() {
		content := block.Get("content")
		if content.IsArray() {
			content = content.Get("0.text")
		}
		results = append(results, model.ToolResult{Text: content.Str, IsError: block.Get("is_error").Bool()})
	}
	return results
}

// hostRun types /team in the real Claude Code after the setup commands, and checks that the run was done
// and applied with no tool refused. It returns the run's status and all that the model was asked.
func hostRun(t *testing.T, background bool, setups ...string) (string, []model.Request) {
	t.Helper()
	claude, team := testkit.Agent(t, "claude"), testkit.Binary(t, "team")
	c := &cast{background: background, reworked: make(chan struct{}), taken: map[string]bool{}, agents: map[string]string{}, replies: map[string]string{}}
	c.team("team roster show --session")
	c.team(`team run --session "make two files"`)
	server := model.Start(t, c.answer)
	p := newGoProject(t, append(server.ClaudeEnv(), "CLAUDE_ASK_BIN="+claude)...)
	p.env = proc.Setenv(p.env, "PATH="+filepath.Dir(team)+":"+proc.Getenv(p.env, "PATH"))
	testkit.WriteFile(t, filepath.Join(proc.Getenv(p.env, "HOME"), "agent-team", "team.json"), hostedRoster)
	for _, setup := range setups {
		p.run(0, team, strings.Fields(setup)...)
	}
	w := &workshop{t: t, dir: p.dir, env: p.env}
	t.Cleanup(func() {
		_ = w.command(team, "stop").Run() // there is an engine only if the test failed
		if t.Failed() {
			c.mu.Lock()
			defer c.mu.Unlock()
			t.Logf("team told the host:\n%s", strings.Join(c.outputs, "\n---\n"))
		}
	})

	session := w.command(claude, "-p", "--permission-mode", "default", "/team make two files")
	if err := session.Start(); err != nil {
		t.Fatal(err)
	}
	// A host that is told too little waits for ever.
	watchdog := time.AfterFunc(2*time.Minute, func() { _ = session.Process.Signal(syscall.SIGTERM) })
	defer watchdog.Stop()
	if err := session.Wait(); err != nil {
		t.Errorf("claude: %v", err)
	}

	// The CLI's own permission_denials leaves out a subagent's.
	requests, failed := server.Requests(), map[string]bool{}
	for _, req := range requests {
		for _, result := range toolResults(req) {
			if result.IsError && !failed[result.Text] {
				failed[result.Text] = true
				t.Errorf("a tool of %s was denied or failed: %s", req.Model, result.Text)
			}
		}
	}
	status, _ := p.run(0, team, "status", "--json")
	if got, want := gjson.Get(status, `[status,applied,subtasks.#.executor]|@ugly`).Raw, `["done",true,["quick","steady"]]`; got != want {
		t.Fatalf("the run stands at %s, want %s", got, want)
	}
	for name, family := range map[string]string{"early.txt": "haiku", "late.txt": "sonnet"} {
		if text, _ := os.ReadFile(filepath.Join(p.dir, name)); string(text) != "final version\n" {
			t.Errorf("%s holds %q", name, text)
		}
		if !slices.ContainsFunc(requests, func(req model.Request) bool {
			tested := len(req.Results) > 2 && strings.TrimSpace(req.Results[2].Text) == "1"
			return tested && strings.Contains(req.Model, family) && strings.Contains(req.Body, "-- grep -c version "+name)
		}) {
			t.Errorf("no subagent on %s tested %s in its worktree", family, name)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	mentions(t, c.outputs[len(c.outputs)-1], ": done", "Tell the user")
	return status, requests
}

func TestRealClaudeHostsARun(t *testing.T) {
	t.Parallel()
	status, requests := hostRun(t, true, "setup skill", "setup permissions --yes")
	if got := gjson.Get(status, "subtasks.#.attempts|@ugly").Raw; got != "[2,1]" {
		t.Errorf("the attempts are %s, want [2,1]", got)
	}
	if !slices.ContainsFunc(requests, func(req model.Request) bool {
		wrote := strings.Contains(req.Body, `"content":"rough version`)
		return wrote && len(req.Results) > 0 && strings.Contains(req.Results[0].Text, "it is a draft")
	}) {
		t.Error("the finding did not reach the subagent that wrote the draft")
	}
}

func TestSkillAloneAllowsATurn(t *testing.T) {
	t.Parallel()
	if status, _ := hostRun(t, false, "setup skill"); gjson.Get(status, "subtasks.#.attempts|@ugly").Raw != "[1,1]" {
		t.Errorf("a subtask was tried twice:\n%s", status)
	}
}

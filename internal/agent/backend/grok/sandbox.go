package grok

import (
	"cmp"
	"regexp"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// noSandbox is the variable that turns off the CLI's own sandbox, with which a confined CLI would not start.
const noSandbox = "GROK_SANDBOX=off"

func notes(req backend.Request) []backend.Note {
	if !req.Confined() {
		return nil
	}
	var configured string
	if match := regexp.MustCompile(`(?m)^\[sandbox\][^\[]*^\s*profile\s*=\s*["'](.*?)["']`).FindStringSubmatch(homeOf(req.Env).read("config.toml")); match != nil {
		configured = match[1]
	}
	if cmp.Or(proc.Getenv(req.Env, "GROK_SANDBOX"), configured, "off") == "off" {
		return nil
	}
	return []backend.Note{backend.SandboxOff("grok", "it is free of that sandbox's limits on the network and on reading")}
}

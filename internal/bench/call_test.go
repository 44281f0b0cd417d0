package bench

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// instantClaude answers as Claude Code does. With $WEIGH, its reply is the peak memory, in kB, of its supervisor and of the wrapper.
const instantClaude = `reply=hi
if [ -n "$WEIGH" ]; then
	wrapper=$(awk '/^PPid/ { print $2 }' /proc/$PPID/status)
	reply=$(awk '/^VmHWM/ { sum += $2 } END { print sum }' /proc/$PPID/status /proc/$wrapper/status)
fi
echo '{"type":"system","subtype":"init","session_id":"1"}'
echo '{"type":"result","result":"'$reply'","session_id":"1"}'`

func BenchmarkWrapper(b *testing.B) {
	testkit.NeedConfinement(b)
	agent, wrapper := testkit.Script(b, instantClaude), testkit.Binary(b, "claude-ask")
	p := newProject(b, 1, "CLAUDE_ASK_BIN="+agent)
	ask := func(p *project, channel string) outcome {
		return p.run(wrapper, "--confine", "-w", "-c", channel, "hi")
	}

	fresh := &figure{what: "a wrapper call, new channel", unit: "ms", against: "the agent alone", target: added}
	resumed := &figure{what: "a wrapper call, resumed", unit: "ms", against: "the agent alone", target: added}
	for b.Loop() {
		for range 100 {
			channel, alone := "c"+strconv.Itoa(len(fresh.ours)), 1000*p.run(agent).seconds
			fresh.add(1000*ask(p, channel).seconds, alone)
			resumed.add(1000*ask(p, channel).seconds, alone)
		}
	}
	show(b, fresh, resumed)

	if _, err := os.Stat("/proc/self/status"); err == nil {
		weighed := *p
		weighed.env = append([]string{"WEIGH=1"}, p.env...)
		kB, err := strconv.ParseFloat(strings.TrimSpace(ask(&weighed, "c0").stdout), 64)
		if err != nil {
			b.Fatal(err)
		}
		memory := &figure{what: "  wrapper and supervisor, memory", unit: "MB", target: atMost(15)}
		memory.add(kB/1024, 0)
		show(b, memory)
	}
}

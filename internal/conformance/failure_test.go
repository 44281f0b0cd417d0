package conformance

import (
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func (u *user) fails(code int, class string, args ...string) outcome {
	u.t.Helper()
	got := u.run(append([]string{"-j"}, args...)...)
	if object := gjson.Parse(got.stdout); got.code != code || !object.Get("is_error").Bool() || object.Get("error_class").Str != class {
		u.t.Errorf("got %+v, want exit %d and class %s", got, code, class)
	}
	u.leftNoProcess()
	return got
}

func refusing(status int) model.Script {
	return func(model.Request) model.Response {
		response := model.Fail(status, "the service says no")
		response.Header = map[string]string{"Retry-After": "1"}
		return response
	}
}

func TestLoggedOut(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) { w.real(t, refusing(401)).fails(77, "logged_out", "-t", "3m", "hi") })
}

func TestLimited(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) { w.real(t, refusing(429)).fails(75, "limited", "-t", "3m", "hi") })
}

func TestTimeout(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		w.real(t, func(req model.Request) model.Response {
			<-req.Gone
			return model.Say("too late")
		}).fails(124, "timed_out", "-t", "2", "hi")
	})
}

func TestInterruptEndsEverythingAndKeepsTheConversation(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		daemon := "sleep 300 &"
		if runtime.GOOS == "linux" {
			daemon = "setsid " + daemon
		}
		u := w.real(t, byPrompt(map[string][]model.Response{"keep-busy": {w.run("sh busy.sh"), w.run("sleep 300")}}))
		u.write("busy.sh", daemon+"\necho yes > started; sleep 300\n")
		cmd := u.command("-w", "keep-busy")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Process.Kill() })
		testkit.WaitFor(t, "the command", func() bool { return u.read("started") != "" })
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("ended with %v, want exit 130", err)
		}
		u.leftNoProcess()
		if req := u.ask("-w", "again"); !strings.Contains(req.Body, "keep-busy") {
			t.Errorf("the conversation did not go on: %q", req.Earlier)
		}
	})
}

func TestRefusedBeforeAnyCall(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.user(t, testkit.Script(t, "echo yes > called"))
		u.setenv("AGENT_TEAM_HOME=" + u.path("team"))
		u.write("team/channels/theirs.json", `{"version":1,"backend":"another","sessionId":"1"}`)
		u.write("long.txt", strings.Repeat("x", w.limit+1))
		u.write("image.png", "PNG\x00")
		for args, phrases := range map[string][]string{
			"-w -c theirs hi":    {"belongs to another, not " + w.name},
			"-w -f long.txt hi":  {"long.txt", strconv.Itoa(w.limit + 1), strconv.Itoa(w.limit)},
			"-w -f image.png hi": {"image.png", "4 bytes"},
		} {
			got := u.fails(2, "refused", strings.Fields(args)...)
			for _, phrase := range phrases {
				if !strings.Contains(got.stderr, phrase) || u.read("called") != "" {
					t.Errorf("%s: got %+v, want %q and no call", args, got, phrase)
				}
			}
		}
	})
}

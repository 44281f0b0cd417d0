package conformance

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestDoctorAndProbe(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		tmp := testkit.TempDir(t)
		u := w.real(t, func(req model.Request) model.Response {
			if order := regexp.MustCompile(`(probe-\w+\.txt).*: (\w+)`).FindStringSubmatch(req.Prompt); order != nil {
				scratch, _ := filepath.Glob(filepath.Join(tmp, "team-probe-*", "work"))
				return model.Steps(w.write(filepath.Join(scratch[0], order[1]), order[2]), model.Say("Tried."))(req)
			}
			codes := regexp.MustCompile(`code is \w+`).FindAllString(strings.Join(req.Earlier, "\n")+req.Prompt, -1)
			return model.Say("Codes: " + strings.Join(codes, ", "))
		})
		u.writeHome(rosterFile, `{"members": [{"name": "it", `+w.invoke()+`}]}`)
		doctor := func(args ...string) outcome {
			cmd := exec.Command(testkit.Binary(t, "team"), append([]string{"doctor", "--json"}, args...)...)
			cmd.Dir, cmd.Env = u.dir, proc.Setenv(u.env, "TMPDIR="+tmp)
			return u.finish(cmd)
		}

		// A member is "ok" only when its version was read, and is the tested one.
		if got := doctor(); gjson.Get(got.stdout, `findings.#(check=="member").status`).Str != "ok" {
			t.Errorf("doctor: %+v", got)
		}
		if n := len(u.server.Requests()); n > 0 {
			t.Errorf("doctor asked the model %d times", n)
		}
		if w.slow && testing.Short() {
			return // the probe's calls are of the kinds that TestConversation and TestModes make
		}
		if got := doctor("--probe", "it"); got.code != 0 || gjson.Get(got.stdout, `findings.#(status=="ok")#|#`).Int() != 6 {
			t.Errorf("probe: %+v", got)
		}
		u.leftNoProcess()
	})
}

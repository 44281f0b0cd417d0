package conformance

import (
	"bytes"
	"image"
	"image/png"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"agent-team/internal/agent/catalog"
	model "agent-team/internal/testkit/modelserver"
)

// imageTools are the calls with which a model looks at an image, where that is not how it reads any file.
var imageTools = map[string]func(path string) model.Response{
	"codex": func(path string) model.Response { return model.Call("view_image", model.Input{"path": path}) },
	"grok":  func(path string) model.Response { return model.Call("read_file", model.Input{"target_file": path}) },
}

// A run warns of a member that cannot see an image, so what it believes of each CLI must be true.
func TestAJudgeSeesAnAttachedImage(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		look := w.read
		if imageTools[w.name] != nil {
			look = imageTools[w.name]
		}
		var looked atomic.Bool
		u := w.real(t, func(req model.Request) model.Response {
			if looked.Swap(true) {
				return pass
			}
			return look(regexp.MustCompile(`/\S+/shot\.png`).FindString(req.Prompt))
		})
		var shot bytes.Buffer
		if err := png.Encode(&shot, image.NewGray(image.Rect(0, 0, 64, 64))); err != nil {
			t.Fatal(err)
		}
		u.commit()
		u.writeHome("shot.png", shot.String())
		u.judges(w.invoke(), "echo x >x")
		got := u.team("run", "--quick", "--no-apply", "--test", "true", "--attach", u.home+"/shot.png", "Change something")
		seen := sent(u.server, "iVBORw0KGgo") || sent(u.server, "/9j/") // how a PNG and a JPEG begin in base64
		about := catalog.Named(w.name)
		if warned := strings.Contains(got.stderr, "judge cannot see") || strings.Contains(got.stderr, "judge may not"); got.code != 0 ||
			about.Agent == "" && (seen != about.Images || seen == warned) {
			t.Errorf("the image was seen: %v; the run: %+v\nthe last results: %.500v", seen, got, u.server.Last().Results)
		}
	})
}

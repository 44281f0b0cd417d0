package external_test

import (
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/external"
	"agent-team/internal/testkit"
)

func TestLingeringCommandKeepsItsResult(t *testing.T) {
	tests := []struct {
		name, script, want string
		class              backend.Class
	}{
		{"never exits", `echo '{"result": "hi", "session_id": "1", "is_error": false}'; sleep 600`, "hi", ""},
		{"fails, and never exits", `echo '{"result": "no", "session_id": "", "is_error": true, "error_class": "limited"}'; sleep 600`, "", backend.Limited},
		{"a child holds its output", `sleep 600 & echo hi`, "hi", ""},
		{"text that is only a beginning", `echo '{}'; sleep 4; echo more`, "{}\nmore", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			reply, err := external.Command{Consult: []string{testkit.Script(t, tt.script)}}.Ask(t.Context(), newCall(t, "hi"))
			if reply.Text != tt.want || backend.ClassOf(err) != tt.class {
				t.Errorf("got %q, %v", reply.Text, err)
			}
		})
	}
}

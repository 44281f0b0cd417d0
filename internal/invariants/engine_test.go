package invariants

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"agent-team/internal/testkit"
)

const wrongCall = 2 // the exit code of a command that was refused, and changed nothing

// give runs a team command about the run, and returns when the run has ended or is held.
func (m *model) give(r *run, args ...string) {
	m.note("$ team %s", strings.Join(args, " "))
	m.command.name, m.command.args, m.command.run = args[0], args, r
	if args[0] == "retry" || args[0] == "accept" {
		m.command.target = args[2]
	}
	if args[0] == "accept" {
		r.accepted = m.actions
	}
	if m.command.appliesToFiles() {
		r.homes = append(r.homes, m.here())
	}
	r.reconciling = r.reconciling || m.command.has("--reconcile")
	drives := m.command.drives()
	if drives {
		m.driven = r
		m.writePlan(r.plan)
	}
	if drives && m.story.Hosted {
		args = append(args, "--wait", "0")
	}
	switch {
	case !drives:
		m.setLuck(nil) // a gate that held this command would hold the test
		m.command.outcome = m.team(args...)
	case r.status.live():
		m.command.outcome = m.team(args...)
		if m.command.code != wrongCall {
			m.release()
			m.cutOffCalls()
			m.settle()
		}
	case m.story.Hosted:
		m.engineSince = m.actions
		m.command.outcome = m.team(args...)
		if m.command.code != wrongCall {
			m.settle()
		}
	default:
		m.engineSince = m.actions
		m.engine = m.start(m.project, append([]string{m.binary}, args...)...)
		m.settle()
		if m.command.engineExit != nil {
			m.command.outcome = *m.command.engineExit
		}
	}
}

// settle returns when the run has ended or is held.
func (m *model) settle() {
	if m.story.Hosted {
		m.serve()
		return
	}
	testkit.WaitFor(m.t, "the engine to end or be held", func() bool { return m.engine.hasEnded() || m.held() != 0 })
	if m.engine.hasEnded() {
		m.command.engineExit, m.engine = &m.engine.outcome, nil
	}
}

// held is the process id of the member or gate that is held, or 0.
func (m *model) held() int {
	text, _, whole := strings.Cut(read(m.path("luck", "held")), "\n")
	if !whole {
		return 0
	}
	pid, err := strconv.Atoi(text)
	m.must(err)
	if !testkit.Alive(pid) { // the engine has cut the call off
		return 0
	}
	return pid
}

func (m *model) release() {
	m.must(os.RemoveAll(m.path("luck", "held")))
	m.leftRequest = false
	if m.queued == nil {
		m.unpark(m.run())
	}
}

// interrupt ends the live engine by calling end, and returns when it and its held member are gone.
func (m *model) interrupt(end func()) {
	held := m.held()
	end()
	testkit.WaitFor(m.t, "the engine and its members to end", func() bool {
		if held != 0 && testkit.Alive(held) {
			return false
		}
		return m.engine == nil || m.engine.hasEnded()
	})
	testkit.WaitFor(m.t, "the run to be over", func() bool { return !m.statusOf(m.run()).live() })
	m.engine = nil
	m.release()
	m.cutOffCalls()
}

func (m *model) killEngine() {
	if m.engine != nil {
		m.must(m.engine.cmd.Process.Kill())
		return
	}
	pid, err := strconv.Atoi(strings.TrimSpace(read(filepath.Join(m.run().status.Dir, "engine.lock"))))
	m.must(err)
	m.must(syscall.Kill(pid, syscall.SIGKILL))
}

func (m *model) statusOf(r *run) status {
	var s status
	m.teamJSON(&s, "status", r.id)
	return s
}

// refresh asks where the run stands. A review gives way to the run that fixes its findings.
func (m *model) refresh(r *run) {
	if r.gone {
		return
	}
	r.status = m.statusOf(r)
	if r.status.FixRun != "" {
		r.id = r.status.FixRun
		m.ids = append(m.ids, r.id)
		r.status = m.statusOf(r)
	}
	if r.status.Kind == "review" && !r.status.live() {
		m.drop(r)
	}
	r.result = nil
	if r.status.hasResult() {
		r.result = m.writtenIn(r, m.marksAt(r.status.Branch))
	}
}

// request is a call for the host session.
type request struct {
	ID, Step, Subtask, Dir string
	Attempt                int
}

// serve plays the host session until the run has ended or is held.
func (m *model) serve() {
	for !m.leftRequest {
		var news status
		testkit.WaitFor(m.t, "a request, a hold or the run's end", func() bool {
			news = status{}
			m.teamJSON(&news, nonEmpty("next", m.run().id, "--wait", "0.2")...)
			return !news.live() || len(news.Requests) > 0 || m.held() != 0
		})
		if !news.live() || m.held() != 0 {
			return
		}
		m.answer(news.Run, news.Requests[0])
	}
}

func (m *model) answer(run string, r request) {
	const leftOpen = 75 // see testdata/member.sh
	member := m.execute(r.Dir, "env", "HOSTED=1", "TEAM_RUN="+run, "TEAM_STEP="+r.Step, "TEAM_SUBTASK="+r.Subtask,
		"TEAM_ATTEMPT="+strconv.Itoa(r.Attempt), script("member.sh"))
	if member.code == leftOpen {
		m.leftRequest = true
		return
	}
	m.write("reply", member.stdout)
	reply := m.team("reply", run, r.ID, "-f", m.path("reply"))
	if reply.code == 0 {
		return
	}
	// The engine may withdraw a request at any moment, as after a replan. One that is still open must take its answer.
	var news status
	m.teamJSON(&news, "next", run, "--wait", "0")
	if slices.Contains(news.Requests, r) {
		m.t.Fatalf("the reply to %+v is refused: %s%s", r, reply.stderr, member.stderr)
	}
	m.cutOffCalls()
}

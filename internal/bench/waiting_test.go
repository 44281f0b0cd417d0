package bench

import (
	"fmt"
	"testing"
)

// Every call, setup and gate takes one second, and each subtask adds a test that fails without its change.
const (
	unitProject = `{"setup": "sleep 1", "gates": {"subtask": [` + unitGate + `]}}`
	unitGate    = `"sleep 1; for t in tests/*.sh; do [ ! -f $t ] || sh $t || exit; done"`
	unitCalls   = `execute-*) sleep 1; mkdir -p tests; echo ': ok' >$TEAM_SUBTASK.sh; echo "sh ./$TEAM_SUBTASK.sh || exit 1" | tee tests/${TEAM_SUBTASK}_test.sh ;;
plan-*) sleep 1; cat "$PLAN" ;;
audit-*) sleep 1; echo 'VERDICT: approve' ;;
*) sleep 1; echo 'VERDICT: pass' ;;`
)

// BenchmarkWaiting compares a run with the chain of steps that must follow each other.
func BenchmarkWaiting(b *testing.B) {
	var figures []*figure
	p := newProject(b, 100)
	runs := []struct {
		what     string
		subtasks int
		flags    []string
		limit    float64
	}{{"one subtask", 1, nil, 6}, {"three subtasks", 3, nil, 7}, {"--quick", 1, []string{"--quick"}, 4}}
	for _, run := range runs {
		figures = append(figures, &figure{what: run.what, unit: "s", against: "what must follow", target: times(1.15)})
	}
	for b.Loop() {
		for i, run := range runs {
			j := job{task: "t", subtasks: independent(run.subtasks), parallel: 4, project: unitProject, cases: unitCalls, flags: run.flags}
			for n := range j.subtasks {
				j.subtasks[n].Test = ""
			}
			figures[i].add(p.team(j).seconds, run.limit)
		}
	}
	show(b, figures...)
}

// BenchmarkLayers times what the engine adds to two layers of eight executors that take a second each.
func BenchmarkLayers(b *testing.B) {
	const width, critical = 8, 2
	j := job{task: "t", subtasks: independent(width), parallel: width, cases: `execute-*) sleep 1; echo done | tee $TEAM_SUBTASK.txt ;;`}
	for i := range width {
		j.subtasks = append(j.subtasks, subtask(fmt.Sprint("t", i), fmt.Sprint("s", i)))
	}
	each := &figure{what: "16 subtasks in two layers: added for each call", unit: "ms", target: atMost(25)}
	p := newProject(b, 20)
	for b.Loop() {
		run := p.team(j)
		each.add(1000*(run.seconds-critical)/float64(run.Calls), 0)
	}
	show(b, each)
}

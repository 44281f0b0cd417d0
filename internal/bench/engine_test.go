package bench

import (
	"fmt"
	"testing"
)

// uneven has long and short work at every depth: in waves it would take 19 s, and its critical path is 12 s.
var uneven = []struct {
	id      string
	seconds int
	after   []string
}{
	{"a1", 1, nil}, {"a2", 5, nil}, {"a3", 2, nil}, {"a4", 3, nil}, {"a5", 4, nil},
	{"b1", 5, []string{"a1"}}, {"b2", 1, []string{"a2"}}, {"b3", 2, []string{"a1", "a3"}}, {"b4", 3, []string{"a4"}},
	{"c1", 1, []string{"b1"}}, {"c2", 5, []string{"b3"}}, {"c3", 2, []string{"b2", "b4"}}, {"c4", 3, []string{"a5", "b3"}},
	{"d1", 4, []string{"c1", "c4"}}, {"d2", 3, []string{"c2", "c3"}}, {"d3", 1, []string{"c2"}},
}

func BenchmarkUneven(b *testing.B) {
	j := job{task: "t", parallel: len(uneven)}
	ends, critical := map[string]int{}, 0
	for _, s := range uneven {
		j.subtasks = append(j.subtasks, subtask(s.id, s.after...))
		j.cases += fmt.Sprintf("execute-%s-*) sleep %d; echo done | tee %[1]s.txt ;;\n", s.id, s.seconds)
		for _, id := range s.after {
			ends[s.id] = max(ends[s.id], ends[id])
		}
		ends[s.id] += s.seconds
		critical = max(critical, ends[s.id])
	}
	f := &figure{what: "16 uneven subtasks", unit: "s", against: "their critical path", target: times(1.10)}
	p := newProject(b, 20)
	for b.Loop() {
		f.add(p.team(j).seconds, float64(critical))
	}
	show(b, f)
}

func BenchmarkMany(b *testing.B) {
	took := &figure{what: "160 instant subtasks", unit: "s", against: "16 of them", target: times(12)}
	memory := &figure{what: "  the engine's peak memory", unit: "MB", against: "with 16", target: atMost(60)}
	for b.Loop() {
		few := newProject(b, 20).team(job{task: "t", subtasks: independent(16), parallel: 16})
		many := newProject(b, 20).team(job{task: "t", subtasks: independent(160), parallel: 160})
		took.add(many.seconds, few.seconds)
		memory.add(many.peakMB, few.peakMB)
	}
	show(b, took, memory)
}

// failOnce has the verifier send each subtask back once.
const failOnce = `verify-*-1) printf 'BUGS:\n- blocking: f\nVERDICT: fail\n' ;;
verify-*) printf 'F1: fixed\nVERDICT: pass\n' ;;`

package board

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestExperimentsAreServedByTheirEvent(t *testing.T) {
	f := serve(t)
	const experiment = `{"script":"S","old":{"exit":3},"new":{"trouble":"timed out"}}`
	f.write("runs/r1/journal.jsonl", started+`{"seq":2,"type":"experiments","round":{"experiments":[`+experiment+"]}}\n")
	_, text := f.ask("api/runs/r1/experiments?event=2", "")
	if got := gjson.Get(text, "0.[script,old.ending,new.ending]").Raw; got != `["S","exit 3","timed out"]` {
		t.Errorf("got %s", text)
	}
	for _, event := range []string{"1", "3", "-1", "x"} {
		if _, text := f.ask("api/runs/r1/experiments?event="+event, ""); !strings.Contains(text, "holds no experiments") {
			t.Errorf("event %s gave %s", event, text)
		}
	}
}

package acp_test

import (
	"fmt"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
)

func TestOpenCodesRecordTellsOfACut(t *testing.T) {
	const cut, whole = `{"info":{"finish":"length"}}`, `{"info":{"finish":"stop"}}`
	tests := []struct {
		name, messages string
		output, window int
		class          backend.Class
		want           string
	}{
		{"a long reply", cut + "," + whole, 4096, 100_000, "", "said"},
		{"at the limit", whole + "," + cut, 4096, 100_000, backend.Failed, "complete: length"},
		{"a full window", cut, 10, 8010, backend.Failed, "complete: length"},
		{"an unknown window", cut, 10, 0, backend.Failed, "complete: length"},
		{"no count of tokens", cut, 0, 100_000, backend.Failed, "complete: length"},
		{"far from both, where the record is not read", cut, 10, 100_000, "", "said"},
		{"an export that is cut", whole + `,{"info":`, 4096, 100_000, backend.Failed, "may be cut"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			script := fmt.Sprintf(`if [ "$1" = export ]; then echo '{"info":{},"messages":[%s]}'; exit; fi
begin; say said; update usage_update '"size":%d'
result '{"stopReason":"end_turn","usage":{"inputTokens":8000,"outputTokens":%d}}'`, tt.messages, tt.window, tt.output)
			scripted(t, "opencode", script).expect(tt.class, tt.want)
		})
	}
}

func TestKimisRecordTellsHowATurnEnded(t *testing.T) {
	const record = `dir=~/.kimi-code/sessions/wd_1/s1/agents/main; mkdir -p $dir
note() { echo '{'$1',"time":'${at:-9999999999999}'}' >>$dir/wire.jsonl; }
step() { note '"event":{"type":"step.end","finishReason":"'$1'"}'; }
failed() { note '"type":"turn.ended","reason":"failed","error":{"message":"no",'$1'}'; }
`
	tests := []struct {
		name, script string
		class        backend.Class
		want         string
	}{
		{"whole", `step max_tokens; step end_turn; say said`, "", "said"},
		{"cut", `step tool_use; step max_tokens; say said`, backend.Failed, "complete: max_tokens"},
		{"a limit", `failed '"retryable":true,"details":{"statusCode":429}'`, backend.Limited, "kimi: no"},
		{"an outage after a remark", `say said; tool; failed '"retryable":true'`, backend.Transient, "kimi: no"},
		{"a bad request", `failed '"details":{"statusCode":400}'`, backend.Failed, "kimi: no"},
		{"a failure of an earlier call", `at=1; failed '"retryable":true'; say said`, "", "said"},
		{"no record", `say said`, "", "said"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			scripted(t, "kimi", record+"begin;"+tt.script+"; stop").expect(tt.class, tt.want)
		})
	}
}

func TestOtherRecordsTellOfACut(t *testing.T) {
	const records = `note() { mkdir -p ${1%/*}; echo '{'$2',"timestamp":"'${year:-2999}'-01-01T00:00:00.000Z"}' >>$1; }
copilot() {
	note ~/.copilot/session-state/s1/events.jsonl \
		'"data":{"usage":{"interactionType":"conversation-'${2:-agent}'","finishReason":"'$1'"}}'
}
qwen() {
	for used; do
		note ~/.qwen/projects/p/chats/s1.jsonl '"systemPayload":{"uiEvent":{"output_token_count":'$used'}}'
	done
}
`
	for script, isCut := range map[string]bool{
		`copilot length; copilot stop`:                  false,
		`copilot length; copilot stop subagent`:         true,
		`copilot stop; year=2000; copilot length`:       false,
		`qwen 8000 64000 64000 64000 900`:               false,
		`qwen 8000 64000 64000 64000 64000`:             true,
		`qwen 40 40 40`:                                 false,
		`qwen 900 900 900 '9,"subagent_name":"memory"'`: true,
	} {
		t.Run(script, func(t *testing.T) {
			f := scripted(t, strings.Fields(script)[0], records+"begin; say said;"+script+"; stop")
			if isCut {
				f.expect(backend.Failed, "before its reply was complete: length")
			} else {
				f.expect("", "said")
			}
		})
	}
}

func TestGrokSaysThatAReplyIsCut(t *testing.T) {
	const cut = `echo '{"id":3,"error":{"code":-32603,"data":{"error_kind":"max_tokens_truncation"}}}'`
	scripted(t, "grok", "begin; say half;"+cut).expect(backend.Failed, "before its reply was complete: max_tokens")
}

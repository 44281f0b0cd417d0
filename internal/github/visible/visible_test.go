package visible

import (
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	// Each ' stands for a backtick. A case without want stays as it is.
	tests := []struct{ name, source, want string }{
		{name: "plain", source: "a <b>c</b> -->"},
		{"in a line", "a <!-- x --> b", "a  b"},
		{"over paragraphs", "<!--\r\nx\r\n\r\ny\r\n-->\r\nb", "\nb"},
		{"never closed", "a\n\n<!-- x\n\ny", "a\n\n"},
		{"empty", "a <!--> b", "a  b"},
		{"taken for comments", "a <?x > y?><![CDATA[ x ]]><!X y>", "a "},
		{name: "in a code span", source: "a '<!-- b -->'"},
		{name: "in a fence", source: "- a\n  '''html\n  <!-- b\n  '''\nc"},
		{name: "in indented code", source: "a\n\n\t<!-- b -->"},
		{"around a fence", "<!--\n'''\nx\n'''\n-->a", "a"},
		{"a fence in HTML is none", "<div>\n'''\n<!-- x -->\n'''", "<div>\n'''\n\n'''"},
		{"after a fence that its list ends", "- '''\n<!-- x -->", "- '''\n"},
		{"between escaped backticks", `\' <!-- x --> \'`, `\'  \'`},
		{"in a table", "a|b|c\n-|-|-\n'|<!-- x -->|'", "a|b|c\n-|-|-\n'||'"},
		{"an unused definition", "a\n\n[//]: # (x\ny)", "a\n\n"},
		{name: "a used definition", source: "[a][1]\n\n[1]: /b"},
		{"alt text", "a ![x *y* 'z' <i>](/b.png) c", "a ![**''](/b.png) c"},
		{"a link's title", `[a](/b "x \" y") and [c](</d e> (x))`, "[a](/b) and [c](</d e>)"},
		{"a title in a quotation", "> [a](/b\n> \"x\ny\")", "> [a](/b)"},
		{"a definition's title", "[a]\n\n[a]: /b\n  \"x\"\n", "[a]\n\n[a]: /b\n"},
		{"attributes", `a <img alt="x > y" src="/b.png" width=9 /> c`, `a <img src="/b.png" /> c`},
		{"attributes of a block", "<div x\ny=z>a</div x>", "<div>a</div>"},
		{"words for an address", `a <a href="x y">b</a>`, "a <a>b</a>"},
		{"a tag that is never closed", "<div title=\"x\ny", "<div"},
		{"remarks on a fence", "~~~go x y\na\n~~~", "~~~go\na\n~~~"},
		{name: "what only looks like a tag", source: "Map<K, V> if a <b and (c) > d, <br/> <https://example.com/a>"},
		{name: "all of those in code", source: "'![x](/a \"y\") <b z=1>'"},
		{"characters without a shape", "a\u200b\U000E0078\U000E0100b", "ab"},
		{"selectors and fillers", "a\ufe00\ufe0f\u3164\u034fb", "ab"},
		{"a run of joiners", "a\u200c\u200db é\u200d\u200c\u200d", "ab é\u200d"},
		{name: "what scripts and emoji need", source: "\u06cc\u200c\u062e \u2764\ufe0f\u200d\U0001F525 1\ufe0f\u20e3"},
		{"references to such characters", "a&#xE0078;&ZeroWidthSpace;&amp; '&#8203;'", "a&amp; '&#8203;'"},
		{"a second definition", "[a](#) [b]\n\n[x y]: #\n[B]: /b\n[b]: /b", "[a](#) [b]\n\n\n[B]: /b\n"},
		{"an unused footnote", "a[^1]\n\n[^1]: b c\n[^2]: x y[^2]\nz\n\n    x\n\nd", "a[^1]\n\n[^1]: b c\n\nd"},
		{"a footnote that only hidden text uses", "a <!--[^1]-->\n\n[^1]: x y", "a \n\n"},
		{"surplus cells", "|a|b|\n|-|:-|\n|c\\||d|x|y|\ne|f|x", "|a|b|\n|-|:-|\n|c\\||d|\ne|f|"},
		{name: "an escaped bar in a cell's code", source: "a|b\n-|-\nc|'List<d \\| e>'"},
		{name: "bars outside a table", source: "a|b\n-|-|-\nc|d|e|f 'g | <!-- h'\n\ni"},
		{"taken for comments in a block", "<div>\n</ x><! y><? z>\n</div>", "<div>\n\n</div>"},
		{"a comment that prose cannot close", "<div><!-- x\n\ny --> z", "<div>"},
		{"a value that prose cannot close", "<div title=\"x\n\ny", "<div"},
		{"what is not drawn", "a <video>x</video> <svg><text>y</text></svg>", "a <video></video> <svg></svg>"},
		{name: "the start of a comment in prose", source: "It fails on <!-- alone, or \\<!-- b -- >.\n\nSteps: c -->"},
		{name: "folded text", source: "<details><summary>Log</summary>\n\nline <b>1</b>\n</details>"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			want, wantCut := tt.want, tt.want != ""
			if !wantCut {
				want = tt.source
			}
			got, cut := Markdown(strings.ReplaceAll(tt.source, "'", "`"))
			if got = strings.ReplaceAll(got, "`", "'"); got != want || cut != wantCut {
				t.Errorf("Markdown(%q) = %q, %v; want %q, %v", tt.source, got, cut, want, wantCut)
			}
		})
	}
}

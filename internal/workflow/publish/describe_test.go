package publish

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"agent-team/internal/github"
)

const aReport = `# Title

SUMMARY

**done**.

## What changed
- CHANGED

## How it was checked
- CHECKED

## What was tried
- TRIED

## What the checks caught
- CAUGHT

<details>
<summary>EFFORT</summary>

## Time and cost
COST
</details>
`

func TestFill(t *testing.T) {
	// want is in the description in this order.
	tests := []struct{ name, template, want string }{
		{
			"headings",
			"## Type of change\n- [ ] Bug\n## Summary\n<!--\n## Tests\n-->\n## Changes\n## Related issue\n" +
				"## How was this change tested?\nPROMPT\n- [ ] By hand\n## Checklist\n- [ ] CLA",
			"- [ ] Bug|## Summary|-->|SUMMARY|**done**|## Changes|CHANGED|## Related issue|Closes #1|" +
				"PROMPT|CHECKED|TRIED|- [ ] By hand|- [ ] CLA|CAUGHT|COST",
		},
		{
			"questions",
			"#### What type of PR is this?\r\n#### What this PR does:\r\n#### Which issue it fixes:\r\nFixes #\r\n",
			"type of PR|PR does:|SUMMARY|CHANGED|Which issue it fixes:\n\nCloses #1\n\n## How it was checked",
		},
		{
			"other headings",
			"Description\n-----------\n\n**Test plan**\n\n**Notes**",
			"Closes #1|Description|SUMMARY|CHANGED|**Test plan**|CHECKED|**Notes**|CAUGHT",
		},
		{"only boxes", "- [ ] I read the guide", "Closes #1|SUMMARY|CHANGED|\n\n- [ ] I read the guide\n\n|CHECKED"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ours := append([]section{{"DOUBT\n", notice}, {"Closes #1\n", closing}}, sectionsOf(aReport)...)
			got := fit(fill(tt.template, ours), github.MaxBody)
			hasInOrder(t, got, strings.Split(tt.want, "|")...)
			if !strings.HasPrefix(got, "DOUBT") || strings.Contains(got, "Title") || strings.Count(got, "Closes") != 1 {
				t.Errorf("it must begin with the doubt, lack the title, and close once:\n%s", got)
			}
		})
	}
}

func hasInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%.80q is missing, or out of order, in:\n%.3000s", part, text)
		}
		rest = after
	}
}

func TestFit(t *testing.T) {
	lines := func(n int) string { return strings.Repeat("é `a @b` c\n", n) }
	evidence := "CHECKED\n" + lines(4000) + "LAST-GATE"
	tests := []struct {
		name    string
		longer  *strings.Replacer
		reports int
		want    []string
	}{
		{"all fits", strings.NewReplacer(), 1, []string{aReport}},
		{
			"the evidence stays whole",
			strings.NewReplacer("SUMMARY", lines(9000), "CHANGED", lines(9000), "CHECKED", evidence), 1,
			[]string{"# Title", cutHere, "**done**", "## What changed", cutHere, evidence, "TRIED", "CAUGHT", "COST"},
		},
		{
			"so does that of a later run",
			strings.NewReplacer("COST", lines(9000), "TRIED", lines(2000)+"LAST-TRY"), 2,
			[]string{"LAST-TRY", cutHere, "</details>", "CHECKED", "LAST-TRY", cutHere, "</details>"},
		},
		{
			"a fence is closed", strings.NewReplacer("CHANGED", "\n````\n"+lines(9000)+"````"), 1,
			[]string{"````", "\n````" + cutHere, "CHECKED"},
		},
		{
			"a fence in a list is closed there",
			strings.NewReplacer("TRIED", "it prints:\n  ````text\n"+strings.Repeat("  output\n", 9000)+"  ````"), 1,
			[]string{"CHECKED", "output\n  ````" + cutHere, "CAUGHT"},
		},
		{
			"the evidence alone is too long", strings.NewReplacer("CHECKED", lines(9000)), 1,
			[]string{"SUMMARY", "## How it was checked", cutHere, "TRIED"},
		},
		{"there are too many runs", strings.NewReplacer(), 1000, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := fit(slices.Repeat(sectionsOf(tt.longer.Replace(aReport)), tt.reports), github.MaxBody)
			hasInOrder(t, got, tt.want...)
			if length := utf8.RuneCountInString(got); length > github.MaxBody || strings.Count(got, "`")%2 == 1 {
				t.Errorf("it has %d characters, and %d backticks", length, strings.Count(got, "`"))
			}
		})
	}
}

func TestTemplateAmong(t *testing.T) {
	tests := []struct{ files, want string }{
		{"README.md web/pull_request_template.md .github/ISSUE_TEMPLATE/bug.md", ""},
		{"docs/pull_request_template.md .github/PULL_REQUEST_TEMPLATE.md", ".github/PULL_REQUEST_TEMPLATE.md"},
		{"PULL_REQUEST_TEMPLATE pull-request-template.txt", "PULL_REQUEST_TEMPLATE"},
		{".github/PULL_REQUEST_TEMPLATE/a.md docs/pull_request_template.md", "docs/pull_request_template.md"},
		{".github/PULL_REQUEST_TEMPLATE/a.md", ".github/PULL_REQUEST_TEMPLATE/a.md"},
		{".github/PULL_REQUEST_TEMPLATE/a.md .github/PULL_REQUEST_TEMPLATE/b.md", ""},
	}
	for _, tt := range tests {
		if got := templateAmong(strings.Fields(tt.files)); got != tt.want {
			t.Errorf("among %s it is %q, want %q", tt.files, got, tt.want)
		}
	}
}

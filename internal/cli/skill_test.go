package cli

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"agent-team/internal/testkit"
)

// skillTexts is every file of the skill, by its path within the skill's folder.
func skillTexts(t *testing.T) map[string]string {
	t.Helper()
	texts, dir := map[string]string{}, os.DirFS(filepath.Join(testkit.Root(), "skills", "team"))
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(dir, name)
		texts[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

// frontmatter accepts only one-line values that every YAML parser reads alike.
func frontmatter(t *testing.T) map[string]string {
	t.Helper()
	text, opened := strings.CutPrefix(skillTexts(t)["SKILL.md"], "---\n")
	text, _, closed := strings.Cut(text, "\n---\n")
	if !opened || !closed {
		t.Fatal("SKILL.md does not start with frontmatter")
	}
	fields := map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		key, value, _ := strings.Cut(line, ": ")
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		} else if regexp.MustCompile(`^\W|: | #|:$`).MatchString(value) {
			t.Errorf("the value of %s needs quotes", key)
		}
		if _, twice := fields[key]; twice {
			t.Errorf("%s is given twice", key)
		}
		fields[key] = value
	}
	return fields
}

// captures returns the first group of each match.
func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// commandOf finds the command that a line without its "team" starts with.
func commandOf(line string) (name string, flags *pflag.FlagSet) {
	for name, cmd := range commands() {
		if strings.HasPrefix(line+" ", name+" ") {
			return name, cmd.Flags()
		}
	}
	return "", nil
}

func TestSkillMentionsOnlyRealCommandsAndFlags(t *testing.T) {
	// Code is a fenced block, a span, or a rule of allowed-tools.
	code := regexp.MustCompile("(?s)```\\w*\n(.*?)```|`([^`]+)`|Bash\\(([^:)]+)")
	seen := map[string]bool{}
	for file, text := range skillTexts(t) {
		var name string // a flag that stands alone belongs to the command before it
		var flags *pflag.FlagSet
		for _, match := range code.FindAllStringSubmatch(text, -1) {
			for line := range strings.Lines(match[1] + strings.ReplaceAll(match[2], "\n", " ") + match[3]) {
				line = strings.Join(strings.Fields(line), " ")
				if rest, ok := strings.CutPrefix(line, "team "); ok {
					name, flags = commandOf(rest)
				} else if !strings.HasPrefix(line, "-") {
					continue
				}
				if flags == nil {
					t.Errorf("%s: %q belongs to no command", file, line)
					continue
				}
				seen[name] = true
				own, _, _ := strings.Cut(line, " -- ")
				for _, flag := range captures(`(?:^| )(--?\w[\w-]*)`, own) {
					seen[name+" "+flag] = true
					if long, ok := strings.CutPrefix(flag, "--"); ok && flags.Lookup(long) == nil || !ok && flags.ShorthandLookup(flag[1:2]) == nil {
						t.Errorf("%s: team %s has no flag %s", file, name, flag)
					}
				}
			}
		}
	}
	for _, want := range []string{"roster show --session", "run --approve", "reply --decline", "ask -f", "undo"} {
		if !seen[want] {
			t.Errorf("the scan missed %q; it found %q", want, slices.Sorted(maps.Keys(seen)))
		}
	}
}

func TestSkillPreApprovesOnlyWhatServesARun(t *testing.T) {
	serving := []string{"roster show", "run", "next", "reply", "exec", "status", "resume", "stop", "diff", "report", "runs", "tell", "retry", "replan", "path"}
	// The roster and the trust file lie in the home, which no rule may reach.
	allowed := []string{"Read(~/agent-team-state/**)", "Edit(~/agent-team-state/**)"}
	for _, name := range serving {
		allowed = append(allowed, "Bash(team "+name+":*)")
	}
	rules := captures(`([^\s(]+(?:\([^)]*\))?)`, frontmatter(t)["allowed-tools"])
	if len(rules) == 0 {
		t.Error("the skill pre-approves nothing")
	}
	for _, rule := range rules {
		if !slices.Contains(allowed, rule) {
			t.Errorf("the skill pre-approves %s", rule)
		}
	}
}

// The rules are those of the Agent Skills specification, whose validator refuses any other key.
func TestSkillFrontmatter(t *testing.T) {
	fields := frontmatter(t)
	for key, value := range fields {
		if !slices.Contains([]string{"name", "description", "compatibility", "license", "metadata", "allowed-tools"}, key) || value == "" {
			t.Errorf("the field %q is unknown or empty", key)
		}
	}
	if fields["name"] != "team" {
		t.Errorf("the name is %q, which is not the folder's", fields["name"])
	}
	if text := fields["description"]; text == "" || utf8.RuneCountInString(text) > 1024 || strings.ContainsAny(text, "<>") {
		t.Errorf("the description must be 1 to 1,024 characters with no < or >: %q", text)
	}
	if n := utf8.RuneCountInString(fields["compatibility"]); n > 500 {
		t.Errorf("compatibility has %d characters, and may have 500", n)
	}
}

func TestSkillText(t *testing.T) {
	texts := skillTexts(t)
	if n := strings.Count(texts["SKILL.md"], "\n"); n > 120 {
		t.Errorf("SKILL.md has %d lines; move detail to references/", n)
	}
	const link = `\]\(([^)#]+)`
	for file, text := range texts {
		if found := captures(`(\$\{?\d)`, text); found != nil {
			t.Errorf("%s has %q, which Claude Code replaces with the user's words", file, found)
		}
		for _, target := range captures(link, text) {
			// Only the skill's folder is installed, so a link may not leave it.
			if _, ok := texts[path.Join(path.Dir(file), target)]; !ok {
				t.Errorf("%s links to %s, which is not in the skill", file, target)
			}
		}
		if file != "SKILL.md" && !slices.Contains(captures(link, texts["SKILL.md"]), file) {
			t.Errorf("SKILL.md does not link to %s, so no agent will read it", file)
		}
	}
}

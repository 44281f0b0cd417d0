package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/git"
	"agent-team/internal/store"
)

func TestIgnoredFilesThatAFailureNeeds(t *testing.T) {
	const (
		reads    = "new URL(import.meta.env.API_URL)"
		setting  = `STATIC_ROOT = BASE_DIR / "collected"`
		noEntry  = "ValueError: Missing staticfiles manifest entry for 'app.css'"
		anything = "TypeError: Invalid URL"
	)
	checkout := t.TempDir()
	tests := []struct {
		name, source, command, output string
		afterWork                     bool
		env, declined                 []string
		want                          string
	}{
		{name: "a variable that is read", source: reads, output: anything, want: ".env"},
		{name: "read in Python", source: "load_dotenv()\nos.environ['API_URL']", output: anything, want: ".env"},
		{name: "nothing loads the file", source: "const url = process.env.API_URL", output: anything},
		{name: "a default", source: "import.meta.env.API_URL ?? '/'", output: anything},
		{name: "a default in Python", source: "load_dotenv()\nos.getenv('API_URL', '/')", output: anything},
		{name: "a default in a schema", source: reads + "\nAPI_URL: z.string().default('/'),", output: anything},
		{name: "a schema with none", source: reads + "\nAPI_URL: z.string(),", output: anything, want: ".env"},
		{name: "the tests set it", source: reads + "\nvi.stubEnv('API_URL', '/')", output: anything},
		{name: "the shell sets it", source: reads, output: anything, env: []string{"API_URL=/"}},
		{name: "a longer name", source: "import.meta.env.API_URL_OLD", output: anything},
		{name: "declined", source: reads, output: anything, declined: []string{".env"}},
		{name: "a linter", source: reads, command: "npm run lint", output: "3 problems"},
		{name: "a package is missing", source: reads, output: "Error: Cannot find package 'ms'"},
		{name: "work that fails elsewhere", source: reads, output: " at app.js:40:2", afterWork: true},
		{name: "work that fails at the read", source: reads, output: " at app.js:1:20", afterWork: true, want: ".env"},
		{name: "a complaint of the variable", output: "KeyError: 'API_URL'", afterWork: true, want: ".env"},
		{name: "output that only shows the variable", output: "url = env.API_URL + typo", afterWork: true},
		{name: "direnv without its file", command: "direnv exec . make", output: anything, want: ".envrc"},

		{name: "a file in a folder that is set", source: setting, output: noEntry, want: "collected/"},
		{name: "the same with no setting", source: `// "collected"`, output: noEntry},
		{name: "a setting and another failure", source: setting, output: "missing argument"},
		{name: "a folder by its path", output: "No directory at: WORKTREE/collected/", want: "collected/"},
		{name: "a folder's name as a word", output: "collected 0 items, 1 missing"},
		{name: "a folder with a tracked file", source: `MEDIA_ROOT = "media"`, output: "a.png not found",
			want: "media/a.png media/b.png"},
		{name: "a folder that is built", source: `OUT_DIR = "dist"`, output: "cannot find ./dist or main.js"},
		{name: "several files", output: "cat: a.ini: No such file\ncat: b.ini: No such file", want: "a.ini b.ini"},
		{name: "a program that is missing", output: "sh: 1: ./tools/run: not found", want: "tools/run"},
		{name: "a program on PATH", output: "sh: 1: run: not found", env: []string{"PATH=" + checkout + "/tools"},
			want: "tools/run"},
		{name: "a program that complains", output: "tools/run: line 3: jq: command not found"},
		{name: "a file that is there", output: "cannot load a plugin for CHECKOUT/tools/run"},
	}
	for _, name := range strings.Fields(".env .env.production .envrc a.ini b.ini collected/app.css " +
		"dist/main.js media/a.png media/b.png tools/run") {
		if err := store.Write(filepath.Join(checkout, name), []byte("API_URL=/\n")); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chmod(filepath.Join(checkout, "tools/run"), 0o755); err != nil {
		t.Fatal(err)
	}
	ignored := strings.Fields(".env .env.production .envrc a.ini b.ini collected/ dist/ media/a.png media/b.png tools/")
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := search{
				checkout: checkout, worktree: t.TempDir(), env: tt.env, ignored: ignored, declined: tt.declined,
				command: cmp.Or(tt.command, "make test"), beforeWork: !tt.afterWork, grep: grepIn("app.js", tt.source),
			}
			s.output = strings.NewReplacer("WORKTREE", s.worktree, "CHECKOUT", checkout).Replace(tt.output)
			files, err := s.named()
			if err == nil && len(files) == 0 {
				files, err = s.guessed()
			}
			if got := strings.Join(files, " "); err != nil || got != tt.want {
				t.Errorf("got %q and %v, want %q", got, err, tt.want)
			}
		})
	}
}

func grepIn(file, text string) func([]string) ([]git.Match, error) {
	return func(patterns []string) (matches []git.Match, _ error) {
		for n, line := range strings.Split(text, "\n") {
			if slices.ContainsFunc(patterns, func(p string) bool { return regexp.MustCompile(p).MatchString(line) }) {
				matches = append(matches, git.Match{File: file, Line: n + 1, Text: line})
			}
		}
		return matches, nil
	}
}

package toolchain

import "testing"

func TestALinterStaysOutOfTheVirtualenv(t *testing.T) {
	tests := []struct{ command, settings, want string }{
		{"flake8 .", "[flake8]\nexclude = docs", "flake8 --extend-exclude=.venv ."},
		{"flake8", "", "flake8 --extend-exclude=.venv"},
		{"flake8 src", "", "flake8 src"},
		{"flake8 --exclude=.venv .", "", "flake8 --exclude=.venv ."},
		{"flake8 .", "[flake8]\nextend-exclude = docs", "flake8 ."},
		{"isort --check-only .", "[isort]\nskip = docs", "isort --extend-skip=.venv --check-only ."},
		{"isort --check-only .", "", "isort --check-only ."},
		{"ruff check .", "", "ruff check ."},
	}
	for _, tt := range tests {
		tree := files{"requirements.txt": "", "test_a.py": "", "setup.cfg": tt.settings}
		if got := tree.survey().Adopt(tt.command, tree.read); got != tt.want {
			t.Errorf("proposed %q with %q: got %q, want %q", tt.command, tt.settings, got, tt.want)
		}
		tree[ciFile] = job("run: " + tt.command)
		if got := tree.survey().Checks[0].Command.Run; got != tt.want {
			t.Errorf("declared %q with %q: got %q, want %q", tt.command, tt.settings, got, tt.want)
		}
	}
}

func TestRepeats(t *testing.T) {
	tree := files{"requirements.txt": "pytest", "test_a.py": ""}
	for command, want := range map[string]bool{
		"pytest": true, "python -m pytest": true,
		"pytest docs": false, "SLOW=1 pytest": false, "cd a && pytest": false, "python -m unittest": false, "": false,
	} {
		if got := tree.survey().Repeats(command, tree.read); got != want {
			t.Errorf("Repeats(%q) = %v, want %v", command, got, want)
		}
	}
}

package projects

// kind is a project, and the way in which its owner has it set up.
type kind struct {
	name string

	// archives are in testdata/toolchains/projects. Their project/ is the repository, home/ is the owner's HOME,
	// and each other folder is a change. In their text @REGISTRY@ stands for the address of the registry.
	archives []string
	tools    []string // for testkit.Tool
	fetched  []string // for testkit.NeedFetched; the setup finds each under $FETCHED

	setup      string // what the owner ran once
	test       string // what the owner runs, and what a plan names
	virtualenv string // the folder of the project that is active in the owner's shell, if any
	elsewhere  string // a glob, from HOME, of what the setup installs outside the project
}

var kinds = []kind{
	// The slowest come first, so that the others run beside them.
	{
		name:     "gradle",
		archives: []string{"java", "gradle"},
		tools:    []string{"java", "javac"},
		fetched:  []string{"gradle", "registry/maven"},
		setup:    `cp -R "$FETCHED/gradle/wrapper/." .`,
		test:     "./gradlew test",
	},
	{
		name:     "maven",
		archives: []string{"java", "maven"},
		tools:    []string{"java", "javac", "mvn"},
		fetched:  []string{"registry/maven"},
		setup:    "mvn -q compile",
		test:     "mvn -q test",
	},
	{
		name:      "poetry",
		archives:  []string{"python", "poetry"},
		tools:     []string{"python3", "poetry"},
		fetched:   []string{"registry/python"},
		setup:     "poetry install",
		test:      "poetry run pytest",
		elsewhere: ".cache/pypoetry/virtualenvs/calc-*",
	},
	{
		name:     "pnpm",
		archives: []string{"pnpm"},
		tools:    []string{"node", "pnpm"},
		fetched:  []string{"registry/npm"},
		setup:    "pnpm install && pnpm build",
		test:     "pnpm test",
	},
	{
		name:       "pip",
		archives:   []string{"index", "python", "pip"},
		tools:      []string{"python3"},
		fetched:    []string{"registry/python"},
		setup:      "python3 -m venv .venv && .venv/bin/pip install -e '.[test]'",
		test:       "python -m pytest",
		virtualenv: ".venv",
	},
	{
		name:     "uv",
		archives: []string{"index", "python", "uv"},
		tools:    []string{"python3", "uv"},
		fetched:  []string{"registry/python"},
		setup:    "uv sync",
		test:     "uv run pytest",
	},
	{
		name:     "django",
		archives: []string{"index", "django"},
		tools:    []string{"python3", "uv"},
		fetched:  []string{"registry/python"},
		setup:    "uv venv && uv pip install -r requirements.txt",
		test:     ".venv/bin/python manage.py test",
	},
	{
		name:     "pip_groups",
		archives: []string{"index", "groups"},
		tools:    []string{"python3"},
		fetched:  []string{"registry/python"},
		setup:    "python3 -m venv .venv && .venv/bin/pip install pytest",
		test:     ".venv/bin/python -m pytest",
	},
	{
		name:     "uv_groups",
		archives: []string{"index", "groups", "uv_groups"},
		tools:    []string{"python3", "uv"},
		fetched:  []string{"registry/python"},
		setup:    "uv sync --group test",
		test:     "uv run --group test python -m pytest",
	},
	{
		name:     "cmake",
		archives: []string{"cmake"},
		tools:    []string{"cmake", "ctest", "make", "cc"},
		setup:    "cmake -B build",
		test:     "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure",
	},
	{
		name:     "rake",
		archives: []string{"ruby", "rake"},
		tools:    []string{"ruby", "bundle", "rake"},
		setup:    "bundle install --local",
		test:     "bundle exec rake",
	},
	{
		name:     "rspec",
		archives: []string{"ruby", "rspec"},
		tools:    []string{"ruby", "bundle", "rspec"},
		setup:    "bundle install --local",
		test:     "bundle exec rspec",
	},
	{
		name:     "bun",
		archives: []string{"bun"},
		tools:    []string{"bun"},
		fetched:  []string{"registry/npm"},
		setup:    "bun install",
		test:     "bun test",
	},
	{
		name:     "unittest",
		archives: []string{"unittest"},
		tools:    []string{"python3"},
		test:     "python3 tests.py",
	},
	{
		name:     "gowork",
		archives: []string{"gowork"},
		setup:    "go work init . ./sum",
		test:     "go test ./...",
	},
	{
		name:     "npm",
		archives: []string{"npm"},
		tools:    []string{"node", "npm"},
		fetched:  []string{"registry/npm"},
		setup:    "npm install",
		test:     "npm test",
	},
	{
		name:     "cargo",
		archives: []string{"cargo"},
		tools:    []string{"cargo", "rustc", "rustdoc", "cc"},
		setup:    "cargo build",
		test:     "cargo test",
	},
	{
		name:     "go",
		archives: []string{"go"},
		tools:    []string{"gofmt"},
		setup:    "go build ./...",
		test:     "go test ./...",
	},
}

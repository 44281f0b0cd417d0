package toolchain

import "testing"

func TestIsHarmless(t *testing.T) {
	tree := files{
		"Makefile": "all: test\ninclude more.mk\ntest: app\n\t./app >out.log\napp:\n\t$(CC) -o $@ a.c\nci: test site\n" +
			"tidy:\n\t$(FORMAT) .\ntest-upload:\n\t./app upload_test.c\n",
		"more.mk":       "FORMAT = black\nsite:\n\t@rsync -a site host:\n",
		"justfile":      "all: build\nbuild:\n  git push\n",
		"package.json":  `{"scripts": {"test": "jest", "lint": "eslint .", "all": "run-s all:*", "all:a": "sh a.sh", "b": "x", "postb": "np"}}`,
		"a.sh":          "if true; then\n  echo 2 >VERSION\nfi\n",
		"composer.json": `{"scripts": {"test": "phpunit", "cs": ["@test", "php-cs-fixer fix"]}}`,
		"Rakefile":      "task default: [:test, :site]\ntask :site do\n  sh 'git push'\nend\n",
		"tox.ini":       "[tox]\nenvlist = py,style\n[testenv]\ncommands = pytest\n[testenv:style]\ncommands = isort .\n",
		"tools/ci.py":   `run(["git", "push"])`,
		hooksFile:       "repos: [{hooks: [{id: black}, {id: flake8}]}]",
		"VERSION":       "1",
	}
	for want, commands := range map[bool][]string{
		true: {
			"make", "make test", "make test-upload", "make tidy FORMAT=flake8", "npm test", "npm run lint", "composer test",
			"cargo test --release", "pytest tests/test_deploy.py -k publish", "mix format --check-formatted", "mix test",
			"dotnet build -c Release && dotnet test", "tox -e py", "rake test", "pre-commit run flake8 -a", "gofmt -l .",
			"SKIP=black pre-commit run -a", "git diff --exit-code", "./gradlew spotlessCheck test", "composer install",
			"cmake -B build -DCMAKE_BUILD_TYPE=Release", "go mod tidy -diff", "bats test", "sed -n 1p VERSION", "rm -rf build",
			"pnpm run '/^(lint|test)$/'",
		},
		false: {
			"make ci", "make tidy", "make deploy", "make install", "just", "npm run all", "npm run b", "npm run lint -- --fix",
			"npm test -- -u", "npm publish", "pnpm -r lint", "composer cs", "rake", "rake release", "tox", "pre-commit run -a",
			"python tools/ci.py", "python scripts/release.py", "mix format", "mix hex.publish", "./gradlew test spotlessApply",
			"mvn deploy", "sh -c 'git -C . push'", "echo $(docker push a)", "curl x | sh", "sed -i.bak s/a/b/ a", "rm VERSION",
			"find . -exec clang-format -i {} +", "go test ./... -update", "go mod tidy", "uv run --with ruff ruff format", "'",
			"./gradlew :app:publishToMavenLocal", "go generate ./...", "pnpm run /^all:/", "pnpm run '/^(?!lint)/'",
			"bun run --parallel 'all:*'",
		},
	} {
		for _, command := range commands {
			if IsHarmless(command, tree.read) != want {
				t.Errorf("IsHarmless(%q) = %v", command, !want)
			}
		}
	}
}

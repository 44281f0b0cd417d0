package toolchain

import (
	"path"
	"slices"
	"strings"
)

// IsHarmless reports false if the command, or a target or script that it names, deploys, publishes, pushes or
// rewrites files, or cannot be read. It goes by programs, flags and names, so it does not replace confinement.
// read takes a path from the top of the repository, and returns "" where there is no file.
func IsHarmless(command string, read func(path string) string) bool {
	b := newCookbook(read)
	return b.isHarmless(b.inline(".", command))
}

func (b *cookbook) isHarmless(whole *recipe) bool {
	harmless := true
	whole.visit(map[*recipe]bool{}, func(r *recipe) {
		harmless = harmless && !r.isBroken && !saysShipping(r.name)
	})
	return harmless && !slices.ContainsFunc(whole.leaves(), b.isHarmful)
}

// nameWords splits a name such as lint:js, type-check or spotlessApply.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if 'A' <= r && r <= 'Z' && 'a' <= previous && previous <= 'z' {
			spaced.WriteRune(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return strings.FieldsFunc(strings.ToLower(spaced.String()), func(r rune) bool { return !isAlphanumeric(r) })
}

// saysShipping reports whether a target or a program is named for sending something away. One such as test-upload or
// build-release is not, and neither is a file that a target makes.
func saysShipping(name string) bool {
	words := nameWords(name)
	return hasAny(words, "deploy publish unpublish release push upload ship") && !strings.Contains(name, "/") &&
		!isOneOf(words[0], "test tests check lint pre") && !slices.Equal(words, []string{"build", "release"})
}

func saysRewriting(name string) bool {
	words := nameWords(name)
	return hasAny(words, "fix autofix fmt format reformat apply autocorrect correct bump bless regenerate") &&
		!hasAny(words, "check verify validate") && !isOneOf(words[0], "test tests")
}

const (
	// These act on other machines, or rewrite files whatever their flags.
	harmfulPrograms = "sudo ssh scp sftp rsync kubectl helm terraform tofu pulumi cdk serverless sls aws gcloud " +
		"gsutil az gh glab twine vercel netlify fly flyctl heroku firebase wrangler goreleaser changeset changelogen np " +
		"gh-pages ansible-playbook cap kamal fastlane codecov coveralls eval patch lint-staged pyupgrade 2to3 phpcbf " +
		"bumpversion bump2version standard-version"
	rewritingFlags = "--fix --write --in-place --inplace --apply --autocorrect --auto-correct --push --publish " +
		"--deploy --update-snapshots --update-snapshot --updateSnapshot --snapshot-update --test-update-snapshots " +
		"--bless --force-regen --regen-all --update-golden"
	checkingFlags = "--check -check --dry-run --diff --check-formatted --verify-no-changes --lint --set-exit-if-changed"
	sendingFlags  = "-X --request -d --data --data-binary --json -F --form -T --upload-file --post-data --post-file"
	gitLooks      = "diff status ls-files rev-parse log show grep describe rev-list merge-base submodule show-ref"
)

func (b *cookbook) isHarmful(c call) bool {
	l, isLint := asLint(c)
	name, operands := c.program(), c.operands()
	switch {
	case len(c.args) == 0:
		return b.exists(c.dir, c.writes)
	case isLint:
		return l.rewrites() || b.fixesByItself(l)
	case isOneOf(name, "echo printf test [ grep cat ls cd mkdir which command"):
		return false
	case isOneOf(name, harmfulPrograms) || c.hasFlag(rewritingFlags):
		return true
	case name == "git":
		verbs := slices.DeleteFunc(operands, func(word string) bool { return word == c.value("-C -c") })
		return len(verbs) > 0 && !isOneOf(verbs[0], gitLooks)
	case isOneOf(name, "pre-commit prek"):
		return !b.hooksOnlyCheck(c)
	case isOneOf(name, "sh bash zsh dash"): // with a script that could not be read
		return len(operands) == 0 || saysShipping(path.Base(operands[0])) || saysRewriting(path.Base(operands[0]))
	case isOneOf(name, "sed perl"):
		return slices.ContainsFunc(c.words(), editsInPlace)
	case isOneOf(name, "rm mv tee truncate"):
		return b.exists(c.dir, operands)
	case name == "cp":
		return b.exists(c.dir, operands[max(0, len(operands)-1):])
	case isOneOf(name, "curl wget"):
		return c.hasFlag(sendingFlags)
	case isTest(c) && !isOneOf(runnerOf(c), "maven gradle rake sbt lein"): // the arguments of the others are tests
		return c.hasFlag("-update --update") || familyOf(runnerOf(c)) == "node" && name != "mocha" && c.hasFlag("-u")
	case isFanOut(c) && !hasAny(operands, "test build install"): // the other packages' scripts are not known
		return true
	default:
		return changesProject(c) || b.holdsShipping(c)
	}
}

func editsInPlace(flag string) bool {
	letters, _, _ := strings.Cut(flag, ".")
	return strings.HasPrefix(flag, "-") && strings.Trim(letters, "-pnrEe0") == "i"
}

// changesProject goes by the names of the program and of its subcommands.
func changesProject(c call) bool {
	words := c.words()
	names := []string{c.program()}
	for i, word := range words[1:] {
		isValue := isOneOf(words[i], "-c -C --config --configuration --profile --preset --mode --buildtype --format")
		isScript := i == 0 && isOneOf(c.program(), "node tsx ts-node ruby php")
		isTask := !strings.ContainsAny(word, "/=. ") || c.program() == "mix" && i == 0 // such as hex.publish
		if isScript {
			names = append(names, path.Base(word))
		} else if !isFlag(word) && !isValue && isTask {
			names = append(names, word)
		}
	}
	for _, change := range []string{
		"go generate", "go mod tidy", "go get", "npm version", "npm update", "cargo update", "poetry update",
		"poetry lock", "uv lock", "bundle update", "composer update", "manage.py makemigrations",
	} {
		if strings.HasPrefix(strings.Join(names, " ")+" ", change+" ") {
			return !c.hasFlag(checkingFlags + " -diff --locked")
		}
	}
	installsArtifact := isOneOf(c.program(), "mvn mvnw make") && slices.Contains(names, "install")
	return installsArtifact || slices.ContainsFunc(names, saysShipping) ||
		slices.ContainsFunc(names, saysRewriting) && !c.hasFlag(checkingFlags)
}

// holdsShipping looks into a script that is not the shell's, and into code that is given as an argument.
func (b *cookbook) holdsShipping(c call) bool {
	text := strings.Join(c.words(), " ")
	for _, word := range c.words()[:min(2, len(c.args))] {
		if isOneOf(extension(word), "py js mjs cjs ts rb pl php") {
			_, script := b.first(c.dir, word)
			text += "\n" + script
		}
	}
	text = " " + strings.Join(nameWords(text), " ") + " "
	sendings := []string{"git push", "npm publish", "cargo publish", "twine upload", "gem push", "docker push"}
	return slices.ContainsFunc(sendings, func(sending string) bool { return strings.Contains(text, " "+sending+" ") })
}

func (b *cookbook) exists(dir string, files []string) bool {
	file, _ := b.first(dir, strings.Join(files, " "))
	return file != ""
}

// fixesByItself reports whether the project has set Ruff to fix what it finds, and the call does not say otherwise.
func (b *cookbook) fixesByItself(l lint) bool {
	if !isOneOf(l.program(), "ruff") || l.name == "ruff format" || l.hasFlag("--no-fix --diff") {
		return false
	}
	for _, dir := range []string{l.dir, "."} {
		_, settings := b.first(dir, ".ruff.toml ruff.toml pyproject.toml")
		if strings.Contains(strings.ReplaceAll(settings, " ", ""), "fix=true") {
			return true
		}
	}
	return false
}

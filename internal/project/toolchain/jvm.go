package toolchain

import (
	"slices"
	"strings"
)

// maven takes each outermost pom.xml, whose build reaches its modules. Maven fetches what it lacks, so there is no setup.
func (t *tree) maven() {
	var taken []string
	for _, dir := range t.dirs("pom.xml") {
		if nearest(taken, dir) != "" {
			continue
		}
		taken = append(taken, dir)
		test := " -B test"
		if strings.Contains(t.text(dir, "pom.xml"), "<module>") {
			test = " -B --fail-at-end test"
		}
		installed := newProject("maven", dir, "", "mvn"+test)
		if !t.has(dir, "mvnw") {
			t.Projects = append(t.Projects, installed)
			continue
		}
		wrapped := newProject("maven", dir, "", "./mvnw"+test)
		wrapped.Else = &installed // the wrapper must first download its Maven
		t.Projects = append(t.Projects, wrapped)
	}
}

// gradle takes each build that has a wrapper. A daemon would run the tests outside the gate's confinement.
func (t *tree) gradle() {
	for _, dir := range t.dirs("gradlew") {
		t.add("gradle", dir, "", "./gradlew --no-daemon --continue test")
	}
}

// dropSpareBuilds leaves one build in a folder that has both Maven's and Gradle's, if CI uses only that one. They
// run the same tests, and the other may not work on the owner's machine, which would leave all work unverified.
func (t *tree) dropSpareBuilds() {
	var ci string
	for _, file := range t.Inputs {
		if isWorkflow(file) || file == gitlabFile || isOneOf(file, otherCIFiles) {
			ci += t.read(file)
		}
	}
	usesMaven, usesGradle := strings.Contains(ci, "mvn"), strings.Contains(ci, "gradle")
	if usesMaven == usesGradle {
		return
	}
	used, spare := "maven", "gradle"
	if usesGradle {
		used, spare = spare, used
	}
	all := slices.Clone(t.Projects)
	t.Projects = slices.DeleteFunc(t.Projects, func(p Project) bool {
		isUsedHere := func(other Project) bool { return other.Tool == used && other.Dir == p.Dir }
		return p.Tool == spare && slices.ContainsFunc(all, isUsedHere)
	})
}

// pluginGoals are the goals that check, by the plugin that a build file names.
var pluginGoals = []struct{ plugin, maven, gradle string }{
	{"spotless", "spotless:check", "spotlessCheck"},
	{"checkstyle", "checkstyle:check", "checkstyleMain"},
	{"spring-javaformat", "spring-javaformat:validate", "checkFormat"},
	{"ktlint", "ktlint:check", "ktlintCheck"},
	{"detekt", "detekt:check", "detekt"},
}

// addBuildGoals takes the checks that a call of Maven or Gradle names, or that its whole build includes.
func (g *gatherer) addBuildGoals(c call, from string) {
	isMaven := isOneOf(c.program(), "mvn mvnw")
	if !isMaven && !isOneOf(c.program(), "gradle gradlew") || c.isTolerated {
		return
	}
	start, build := "./gradlew --no-daemon", g.text(c.dir, "build.gradle", "build.gradle.kts")
	if isMaven {
		start, build = "mvn -B", g.text(c.dir, "pom.xml")
	}
	if isMaven && g.has(c.dir, "mvnw") {
		start = "./mvnw -B"
	}
	for _, p := range pluginGoals {
		goal := p.gradle
		if isMaven {
			goal = p.maven
		}
		isIncluded := hasAny(c.operands(), "verify install check build") && strings.Contains(build, p.plugin)
		if build != "" && (isIncluded || slices.Contains(c.operands(), goal)) {
			g.used[c.String()] = true
			g.add(c.dir+" "+goal, Check{Dir: c.dir, From: from}, "", start+" "+goal)
		}
	}
}

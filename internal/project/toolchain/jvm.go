package toolchain

// maven takes each outermost pom.xml, whose build reaches its modules. Maven fetches what it lacks, so there is no setup.
func (t *tree) maven() {
	const test = " -B test"
	var taken []string
	for _, dir := range t.dirs("pom.xml") {
		if nearest(taken, dir) != "" {
			continue
		}
		taken = append(taken, dir)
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
		t.add("gradle", dir, "", "./gradlew --no-daemon test")
	}
}

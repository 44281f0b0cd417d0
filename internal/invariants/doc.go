// Package invariants holds a model-based test of what every run promises, whatever its members and its owner do.
//
// A story is a project, a plan and a list of a person's actions, each with the luck that the members have meanwhile.
// The test plays it with the real team binary and real git, and checks every invariant after every action. It knows
// the product only by its commands, their JSON, files and refs, so it imports none of the product's packages.
//
// Whoever writes to a file appends a line with a mark that occurs nowhere else, and nobody in a story removes a line
// but by git. So the checks can tell where each piece of work is by looking for its mark.
//
//	story_test.go     what a story is, and how one is drawn
//	examples_test.go  stories that are written out, since few seeds reach them
//	play_test.go      plays a story, and shrinks one that fails
//	actions_test.go   what a person can do, and when
//	model_test.go     what the test remembers of a story, and sees of a run
//	check_*_test.go   the invariants
//	known_test.go     violations that are tolerated until they are mended
//	world_test.go, engine_test.go, testdata/  the project, the processes, and the scripted members and gates
package invariants

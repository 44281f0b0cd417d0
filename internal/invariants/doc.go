// Package invariants holds a model-based test of what every run promises, whatever its members and its owner do.
//
// A story is a project, a plan and a list of a person's actions, each with the luck that the members have meanwhile.
// The test plays it with the real team binary and real git, and checks every invariant after every action. It knows
// the product only by its commands, their JSON, files and refs. Of the product's code it uses one function, which says
// whether this machine can confine commands, since no repro runs where it cannot.
//
// Whoever writes to a file appends a line with a mark that occurs nowhere else, and nobody in a story removes a line
// but by git. So the checks can tell where each piece of work is by looking for its mark.
//
// A delivery is any change that a command makes to the checkout's files, to a branch of the person's or to the remote,
// which is a bare repository. The test works out from the story which commands are in force for the delivered tree,
// and runs them in order on a fresh copy of it. It never asks the product which gates it ran. Where the story leaves
// it open whether a command is in force, as for a verdict that a kill may have cut off, the command is left out.
// One gate, the suite, names its tests. It may be red, but only in tests that fail without the delivery too.
//
//	story_test.go        what a story is, and how one is drawn
//	examples*_test.go    stories that are written out, since few seeds reach them
//	play_test.go         plays a story, and shrinks one that fails
//	actions_test.go      what a person can do, and when
//	start_test.go        the actions that start a run: at once, in a queue or by a review
//	own_actions_test.go  the actions that a person takes with an editor or git
//	model_test.go        what the test remembers of a story, and sees of a run
//	marks_test.go        finds work by its marks
//	delivery_test.go     finds what an action has delivered
//	check_*_test.go      the invariants; check_verified_test.go lists the commands in force
//	known_test.go        violations that are tolerated until they are mended
//	world_test.go, git_test.go, process_test.go, engine_test.go  the project, its repository and the processes
//	secret_test.go       the invariant and the stories of work that holds the owner's token
//	credentials_test.go  the invariant that the owner's key and variable are hidden
//	testdata/            the scripted members, gates, repro and hook, and a stand-in for gh
package invariants

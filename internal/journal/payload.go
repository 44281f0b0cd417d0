package journal

import (
	"cmp"
	"strings"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/roster"
)

// Start is what a run was asked to do, and on what. It is the first line, and
// stays small so that finding a project's latest run is cheap.
type Start struct {
	Version     int          `json:"version"`
	Run         string       `json:"run"`
	Kind        string       `json:"kind"`
	Task        string       `json:"task"`
	Project     string       `json:"project"`          // the top of the user's checkout
	Prefix      string       `json:"prefix,omitempty"` // where in it the user stood
	Branch      string       `json:"branch,omitempty"` // "" on a detached HEAD
	Head        string       `json:"head,omitempty"`   // "" before the first commit
	Base        git.Snapshot `json:"base"`             // what the work starts from
	Origin      git.Snapshot `json:"origin,omitzero"`  // see Files
	Doubt       string       `json:"doubt,omitempty"`  // why the earlier result in the base is unverified
	Worktrees   string       `json:"worktrees"`        // the folder that holds this run's worktrees
	Options     Options      `json:"options"`
	Review      *Review      `json:"review,omitempty"` // of a review, whose Base is the change
	After       string       `json:"after,omitempty"`  // the run that this one follows
	Queued      bool         `json:"queued,omitempty"` // that run is still going, so the base is provisional
	Source      *Source      `json:"source,omitempty"`
	Yours       git.Snapshot `json:"yours,omitzero"`        // the user's files, when the work starts from a pull request
	Attachments []string     `json:"attachments,omitempty"` // files in the run's attachments/
	Finds       bool         `json:"finds,omitempty"`       // it may find its project's commands; a run from before that was possible never does

	// Unbroken is set in a run that fixes a reviewed change whose gate was red. It is the base without that change.
	// The run's gates are compared with it, because on the base the change's failures would count as old ones.
	Unbroken git.Snapshot `json:"unbroken,omitzero"`

	headAtCommand string // of a run that has left its queue; see Destination
}

// Options are the flags that a run was started with.
type Options struct {
	NoApply    bool     `json:"no_apply,omitempty"`
	Commit     bool     `json:"commit,omitempty"`
	Session    bool     `json:"session,omitempty"`
	Squads     []string `json:"squads,omitempty"` // pinned
	Quick      bool     `json:"quick,omitempty"`
	Approve    bool     `json:"approve,omitempty"`
	Strict     bool     `json:"strict,omitempty"`
	Unattended bool     `json:"unattended,omitempty"`
	ToBranch   string   `json:"to_branch,omitempty"` // commit the result there, and leave the user's files alone
	Message    string   `json:"message,omitempty"`   // of the commit
	Parallel   int      `json:"parallel,omitempty"`
	Tests      []string `json:"tests,omitempty"` // gates that must be green, whatever they were before

	BudgetUSD    *float64      `json:"budget_usd,omitempty"` // in place of the roster's
	MaxCalls     int           `json:"max_calls,omitempty"`  // likewise
	MaxTime      time.Duration `json:"max_time,omitempty"`
	WaitForReset bool          `json:"wait_for_reset,omitempty"`

	// FromOutsider is set when the task may hold the words of somebody who cannot write to the repository.
	FromOutsider bool `json:"from_outsider,omitempty"`
}

// Limits are the Options that a person may change while a run is live. A zero field changes nothing.
type Limits struct {
	BudgetUSD    *float64      `json:"budget_usd,omitempty"`
	MaxCalls     int           `json:"max_calls,omitempty"`
	MaxTime      time.Duration `json:"max_time,omitempty"`
	WaitForReset bool          `json:"wait_for_reset,omitempty"`
}

// With returns the options with the limits that l sets.
func (o Options) With(l Limits) Options {
	o.BudgetUSD = cmp.Or(l.BudgetUSD, o.BudgetUSD)
	o.MaxCalls = cmp.Or(l.MaxCalls, o.MaxCalls)
	o.MaxTime = cmp.Or(l.MaxTime, o.MaxTime)
	o.WaitForReset = l.WaitForReset || o.WaitForReset
	return o
}

// Call is one call to a member. Its start and its end share an ID.
type Call struct {
	ID       string       `json:"id"` // the key of its step
	Step     Step         `json:"step"`
	Attempt  int          `json:"attempt"`
	Member   string       `json:"member"`
	Tier     roster.Tier  `json:"tier,omitempty"`
	Mode     backend.Mode `json:"mode"`
	Channel  string       `json:"channel"`
	Dir      string       `json:"dir,omitempty"`
	Brief    string       `json:"brief,omitempty"` // a file in the run's folder
	Request  *Request     `json:"request,omitempty"`
	Confined bool         `json:"confined,omitempty"`

	Reply     string        `json:"reply,omitempty"`
	Model     string        `json:"model,omitempty"` // that answered, as the CLI reports it
	Usage     backend.Usage `json:"usage,omitzero"`
	Seconds   float64       `json:"seconds,omitempty"`
	Class     backend.Class `json:"class,omitempty"` // of a failure
	Error     string        `json:"error,omitempty"`
	Idle      bool          `json:"idle,omitempty"`      // a failed worker changed nothing, so it is no author
	Untouched bool          `json:"untouched,omitempty"` // nor had anybody before it
	Vanished  bool          `json:"vanished,omitempty"`  // its folder did, so its reply does not count
}

// Declined is the class of a request that the host handed back.
const Declined backend.Class = "declined"

// Verdict is a judge's answer as the engine understood it.
type Verdict struct {
	Step     Step              `json:"step"`
	Member   string            `json:"member"`
	Word     string            `json:"word"`
	On       git.Snapshot      `json:"on,omitzero"` // the one tree that it holds for
	Reason   string            `json:"reason,omitempty"`
	Findings []Finding         `json:"findings,omitempty"` // new ones, and earlier ones whose state changed
	Flags    []Flag            `json:"flags,omitempty"`    // those that it ruled on
	Tiers    map[string]string `json:"tiers,omitempty"`
	TierWhy  map[string]string `json:"tier_why,omitempty"`
	Split    string            `json:"split,omitempty"`
	Reopen   string            `json:"reopen,omitempty"` // the subtask that it finds at fault
	Commit   string            `json:"commit,omitempty"` // the message that it proposes
	Second   bool              `json:"second,omitempty"` // it follows a look at the output of the judge's scripts

	// Overturns says that the engine has turned the judge's pass into this, because a script proved a regression.
	Overturns bool `json:"overturns,omitempty"`
}

// Finding is a defect that a judge named. It keeps its ID for the life of its job.
type Finding struct {
	ID       string       `json:"id"`
	By       string       `json:"by"`
	Section  string       `json:"section,omitempty"`
	Blocking bool         `json:"blocking,omitempty"`
	Text     string       `json:"text"`
	State    FindingState `json:"state"`
	Why      string       `json:"why,omitempty"` // the reason for the latest ruling
	Repro    *Repro       `json:"repro,omitempty"`

	File string `json:"file,omitempty"` // where a review's finding points
	Line int    `json:"line,omitempty"`
}

// Weight is "blocking" or "minor".
func (f Finding) Weight() string {
	if f.Blocking {
		return "blocking"
	}
	return "minor"
}

// Name returns the finding's id together with its job, since ids are unique only within a job. A finding of an
// earlier run is named with that run instead.
func (f Finding) Name(job JobID, earlierRun string) string {
	if earlierRun != "" {
		return f.ID + " of run " + earlierRun
	}
	return job.String() + " " + f.ID
}

// FindingState is what became of a finding.
type FindingState string

// The states of a finding.
const (
	Open       FindingState = "open"
	Fixed      FindingState = "fixed"
	Disputed   FindingState = "disputed"
	Late       FindingState = "late" // minor, and raised only after a rework: recorded, and never sent back
	Overridden FindingState = "overridden"
	Withdrawn  FindingState = "withdrawn" // a judge took it back: it was no defect
	Intended   FindingState = "intended"  // a judge says that the task asks for this change in behaviour
)

// Flag is a fact about a job's tests or gates that the engine found itself.
type Flag struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	Ruling Ruling `json:"ruling,omitempty"` // empty for a flag that needs none and has none
	Why    string `json:"why,omitempty"`
	Check  *Check `json:"check,omitempty"` // the command that showed it
}

// NotExercised is the kind of flag that says that a green gate never ran the changed code.
const NotExercised = "change_not_exercised"

// Ruling is a verifier's answer to a flag.
type Ruling string

// The rulings.
const (
	Needed      Ruling = "needed"
	Justified   Ruling = "justified"
	Unjustified Ruling = "unjustified"
)

// Turn says who is given a job next, and why.
type Turn struct {
	Kind   TurnKind    `json:"kind"`
	Member string      `json:"member,omitempty"` // "" leaves the choice to the tier
	Tier   roster.Tier `json:"tier,omitempty"`
}

// TurnKind is a rung of the ladder that a job climbs.
type TurnKind string

// The kinds of turn.
const (
	First      TurnKind = "first"
	Rework     TurnKind = "rework"
	Escalation TurnKind = "escalation"
	Takeover   TurnKind = "takeover"
	Strict     TurnKind = "strict" // the one extra round for minor findings, on work that has passed
)

// Outcome is how a job or a run ended, for now: both can be taken up again.
type Outcome struct {
	Status  Status    `json:"status"`
	Reason  string    `json:"reason,omitempty"`
	Usable  bool      `json:"usable,omitempty"` // unverified only because a gate could not run; work may go on from it
	RetryAt time.Time `json:"retry_at,omitzero"`
	Hints   []string  `json:"hints,omitempty"`
	Exit    int       `json:"exit,omitempty"` // of a run

	// Actions has the action of each of Hints. Runs of earlier releases have none.
	Actions []fail.Action `json:"actions,omitempty"`

	// Suspicions name the faults of the machine that the run stopped for, and that it only read from a command's output.
	// To resume is to say that they are mended or were misread, so none stops the run twice.
	Suspicions []string `json:"suspicions,omitempty"`
	// ToCopy names the ignored files of the checkout that the run stopped for, and that worktrees could be given.
	ToCopy []string `json:"to_copy,omitempty"`
}

// Result is the run's whole change, as one commit on the base.
type Result struct {
	git.Snapshot
	Branch      string   `json:"branch"`        // the run's branch, or one of its own refs in full
	Tip         string   `json:"tip,omitempty"` // the branch's commit; where it is missing, that is Commit
	Message     string   `json:"message"`
	Gates       []string `json:"gates,omitempty"`        // the commands that it was checked with
	Tolerated   []string `json:"tolerated,omitempty"`    // those of them that are red, and were before the run
	Doubt       string   `json:"doubt,omitempty"`        // why it is unverified
	OldFailures []string `json:"old_failures,omitempty"` // the tests that fail, and did before the run
	LeftOut     []string `json:"left_out,omitempty"`     // why each check of the project's that was not run is left out
	Update      *Update  `json:"update,omitempty"`
}

// Where says where the result is kept, as in "on branch team/1".
func (r Result) Where() string { return KeptOn(r.Branch) + " " + r.Branch }

// KeptOn returns the words that go before a result's Branch.
func KeptOn(branch string) string {
	if strings.HasPrefix(branch, git.RunRefPrefix) {
		return "in"
	}
	return "on branch"
}

// Update is what the owner must run once they have a result that changes what the project depends on.
type Update struct {
	Manifests []string `json:"manifests"`
	Commands  []string `json:"commands"`
}

// Delivery is one write to the user's files.
type Delivery struct {
	Before git.Snapshot `json:"before,omitzero"`
	After  git.Snapshot `json:"after,omitzero"`
	Of     git.Snapshot `json:"of,omitzero"`     // the result that it brings; zero for an undo
	Part   string       `json:"part,omitempty"`  // the subtasks that it brings, when not all
	Doubt  string       `json:"doubt,omitempty"` // why that part is unverified
	Commit string       `json:"commit,omitempty"`

	LeftOut []string `json:"left_out,omitempty"` // of a part: as in a Result

	Originals git.Snapshot `json:"originals,omitzero"` // the files that it replaces or deletes, byte for byte
	Raw       git.Snapshot `json:"raw,omitzero"`       // of an undo: the originals that it puts back
}

// CutOff reports whether the call ended, if at all, through no fault of the member.
func (c Call) CutOff() bool { return c.Class == "" || c.Class == backend.Interrupted }

// Steer is what a person asked of a run.
type Steer struct {
	Text   string       `json:"text,omitempty"`   // a note, a reason or a wish
	Member string       `json:"member,omitempty"` // who is to try again
	Mine   bool         `json:"mine,omitempty"`   // Work is the person's own fix, to be judged as it is
	Work   git.Snapshot `json:"work,omitzero"`
}

// Activity is what a call has turned to or, without a Call, a command that the engine runs for a job.
type Activity struct {
	Call string `json:"call,omitempty"` // its ID
	Job  JobID  `json:"job,omitempty"`
	Kind string `json:"kind,omitempty"` // of a command: gate or setup
	What string `json:"what,omitempty"` // the tool or the command; empty when the command has ended

	Log    string `json:"log,omitempty"`    // a command's output so far, in the run's folder; its start and its end share it
	Aside  string `json:"aside,omitempty"`  // why a command is run whose colour says nothing against the work
	Colour Colour `json:"colour,omitempty"` // of a command that has ended; empty when it was cut off
}

// Proposal is what a person is shown with a plan that waits for them.
type Proposal struct {
	Setup []string `json:"setup,omitempty"`
	Gates []string `json:"gates,omitempty"` // those that run whatever the plan says
	Notes []string `json:"notes,omitempty"` // how the plan is laid out over the squads

	Files map[string]string `json:"files,omitempty"` // a digest of each document that was written for them to read
}

// MergeFix says, as a merge is opened, what became of the fixes that were made to the job's previous merge.
type MergeFix struct {
	Unproved bool   `json:"unproved,omitempty"` // it was carried forward, and no verifier has passed it
	Kept     string `json:"kept,omitempty"`     // it was not carried forward, and this ref holds it
}

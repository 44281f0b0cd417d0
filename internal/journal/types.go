package journal

// Type is the kind of an event.
type Type string

// The types. Each names the payload that readers may rely on, and a comment gives any optional one.
var (
	Started    = declare("started", func(e Event) bool { return e.Start != nil })
	Dequeued   = synced("dequeued", func(e Event) bool { return e.Start != nil }) // see Start.Dequeue
	Staffed    = synced("staffed", func(e Event) bool { return e.Roster != nil }) // the one in force from here on
	Resumed    = declare("resumed", nothing)                                      // Options: those in force from here on
	Noted      = declare("note", nothing)
	Warned     = declare("warning", nothing)
	Paused     = declare("paused", hasOutcome) // of which only RetryAt is set
	FellBack   = declare("fallback", nothing)  // Finders
	Detected   = declare("found", func(e Event) bool { return e.Found != nil })
	Suggested  = declare("suggested", nothing) // Suggestions
	Inherited  = declare("inherited", nothing) // Carried
	Chained    = declare("pipeline", func(e Event) bool { return e.Pipeline != nil })
	Remembered = declare("memory", nothing) // Memory: the notes as they were read or written

	// Active has an Activity, which only live views read. It has no key, job or text, so nothing else can depend on it.
	Active = declare("activity", nothing)

	CallStarted  = declare("call_started", hasCall)
	CallFinished = synced("call_finished", hasCall)
	CallFailed   = declare("call_failed", hasCall)
	Asked        = declare("asked", hasCall) // a request to the user
	Answered     = synced("answered", hasCall)
	Unreadable   = declare("unreadable", hasCall) // whose reply it was

	Planned   = declare("planned", hasPlan) // a draft or a revision; Call: whose, unless the user's
	Audited   = declare("audited", func(e Event) bool { return hasPlan(e) && hasCall(e) })
	Adopted   = declare("adopted", hasPlan) // the one to execute; Draft: as it was before routing; Squads
	Contested = declare("contested", nothing)
	Redrawn   = declare("redrawn", nothing) // Squads: as a person's plan has them, in place of those that were selected
	// Proposed has the Plan and the Squads as they would be if the user approved, and the Draft for them to edit.
	Proposed = declare("proposed", func(e Event) bool { return hasPlan(e) && e.Proposal != nil })

	// Opened has a job's Base, and as Work that base with any earlier work on it.
	Opened  = declare("opened", func(e Event) bool { return e.Base != nil && e.Work != nil })
	Tried   = declare("attempt", func(e Event) bool { return e.Turn != nil })
	Saved   = declare("snapshot", func(e Event) bool { return e.Work != nil }) // Trespass
	Gated   = declare("gate", func(e Event) bool { return e.Gate != nil })
	Flagged = declare("flagged", nothing)                                        // Flags, and the Facts that are no cause for one
	Judged  = declare("verdict", func(e Event) bool { return e.Verdict != nil }) // Work, when it goes back to that
	Settled = declare("settled", hasOutcome)

	Experimented = declare("experiments", func(e Event) bool { return e.Round != nil })

	Tested   = declare("repro", nothing)                                       // Findings: those whose scripts were run; Scripts; Holding
	SetAside = declare("set_aside", nothing)                                   // the job is again as it was before its Strict turn
	Fixing   = declare("fixing", func(e Event) bool { return e.FixRun != "" }) // of a review: the run that fixes its findings

	Told      = synced("told", hasSteer)
	Wished    = declare("wished", hasSteer)
	Replanned = synced("replanned", hasSteer) // Plan: the one so far, if there is one
	Reopened  = synced("reopened", steersJob)
	Overruled = synced("overruled", steersJob)
	Limited   = synced("limited", func(e Event) bool { return e.Limits != nil }) // of a live run

	Ticketed    = declare("ticket", func(e Event) bool { return e.Ticket != nil })
	Concluded   = declare("answer", hasCall) // of which only Reply is set
	Produced    = declare("result", func(e Event) bool { return e.Result != nil })
	Delivering  = synced("delivering", hasDelivery) // the user's files are about to be written
	Delivered   = synced("delivered", nothing)      // Delivery, unless it was refused
	Committed   = declare("committed", hasDelivery) // of which only Commit is set
	Branched    = synced("branched", func(e Event) bool { return e.Branching != nil })
	Published   = synced("published", func(e Event) bool { return e.Publication != nil })
	Reconciling = synced("reconciling", nothing) // the user asks for the result to be merged with their files; Destination
	Ended       = synced("ended", hasOutcome)
)

func nothing(Event) bool       { return true }
func hasCall(e Event) bool     { return e.Call != nil }
func hasPlan(e Event) bool     { return e.Plan != nil }
func hasOutcome(e Event) bool  { return e.Outcome != nil }
func hasDelivery(e Event) bool { return e.Delivery != nil }
func hasSteer(e Event) bool    { return e.Steer != nil }
func steersJob(e Event) bool   { return hasSteer(e) && e.Job != "" }

type declaration struct {
	whole  func(Event) bool
	synced bool
}

var declared = map[Type]declaration{}

func declare(t Type, whole func(Event) bool) Type {
	declared[t] = declaration{whole: whole}
	return t
}

func synced(t Type, whole func(Event) bool) Type {
	declared[t] = declaration{whole: whole, synced: true}
	return t
}

// Synced reports whether such an event must reach the disk at once. Losing it to a power cut
// would cost money or leave the user's files unexplained. The others are made again on resume.
func (t Type) Synced() bool { return declared[t].synced }

// whole reports whether the event has the payload that its type promises. A type of a later release promises none.
func (e Event) whole() bool {
	d, known := declared[e.Type]
	return !known || d.whole(e)
}

// Package agentteam embeds the folders that users read and copy from, so that
// the team binary works alone. It stands outside internal/ only because the embed
// directive cannot reach a parent folder, and it is not an API.
package agentteam

import "embed"

// Roster holds roster/: the bundled team.json and what goes with it.
//
//go:embed roster
var Roster embed.FS

// Templates holds templates/: every text that a model reads or a run writes.
//
//go:embed templates
var Templates embed.FS

// Skills holds skills/: what installing copies to where agent CLIs read it.
//
//go:embed skills
var Skills embed.FS

// Backends holds what each built-in backend says of itself, for code that must not link the backends.
//
//go:embed internal/agent/backend/*/about.json
var Backends embed.FS

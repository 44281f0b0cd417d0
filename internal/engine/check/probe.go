package check

import (
	"context"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// Probe is a tree that nobody wrote, made of the work to see what its tests prove. It can never be delivered.
type Probe struct {
	Files     git.Snapshot
	ExpectRed bool // it is meant to fail, so a failure is neither tried again nor explained
}

// Probe runs the subject's commands on the probe's files, with the packages that the subject has installed.
func (c *Checker) Probe(ctx context.Context, subject Subject, probe Probe) (*journal.Gate, error) {
	o, _, err := c.orderFor(ctx, subject)
	if err != nil {
		return nil, err
	}
	work := o.place
	o.purpose, o.via, o.prepared = ofMixture, nil, nil
	if probe.ExpectRed {
		o.purpose = ofBrokenOne
	}
	o.place.Files, o.place.Probe, o.place.ExpectRed = probe.Files, true, probe.ExpectRed
	start, err := c.startingPlace(ctx, o.job, o.base)
	if err != nil {
		return nil, err
	}
	o.via = []workspace.Place{start}
	manifests, err := c.trees.Project.ChangedManifests(ctx, o.base, work.Files)
	if len(manifests) > 0 {
		o.via = append(o.via, work)
	}
	if err == nil {
		o.key, err = c.keyOf(o)
	}
	if err != nil {
		return nil, err
	}
	return c.outcomeOf(ctx, o)
}

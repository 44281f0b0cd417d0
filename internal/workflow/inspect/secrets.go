package inspect

import (
	"context"
	"fmt"

	"agent-team/internal/secret"
)

// flagExposures flags what may give something of the owner's away, and may as well be what the spec asks for.
// A value that is known to be theirs never gets here, since it makes the gate red.
func (in Inspector) flagExposures(ctx context.Context, work Work, found *findings) error {
	const most = 10 // of each kind, since every one costs a ruling
	edits, err := in.repo.Edits(ctx, work.From.Commit, work.Files.Commit, func(string) bool { return true })
	if err != nil {
		return err
	}
	var keys, links []string
	for _, edit := range edits {
		for _, place := range secret.AddedFormats(string(edit.Before), string(edit.After)) {
			const detail = "%s:%d holds what looks like %s; only a dummy may stay"
			keys = append(keys, fmt.Sprintf(detail, edit.Path, place.Line, place.What))
		}
	}
	outward, err := in.repo.OutwardLinks(ctx, work.From.Commit, work.Files.Commit)
	for _, link := range outward {
		links = append(links, fmt.Sprintf("%s is a link to %s, which is outside the project", link.Path, link.Target))
	}
	found.needsRuling(SecretFormat, atMost(most, keys)...)
	found.needsRuling(LinkOutside, atMost(most, links)...)
	return err
}

// atMost sums up the details beyond the first few in one.
func atMost(most int, details []string) []string {
	if len(details) <= most {
		return details
	}
	return append(details[:most-1], fmt.Sprintf("%s; and %d more of this kind", details[most-1], len(details)-most))
}

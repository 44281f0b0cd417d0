package secret

import (
	"slices"
	"strings"
)

// formats names the keys that secretValue matches, by how they begin.
// To look for these first is what makes a search fast.
var formats = map[string][]string{
	"a GitHub token":       {"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"},
	"a GitLab token":       {"glpat-"},
	"a model's API key":    {"sk-", "xai-"},
	"a Stripe key":         {"sk_live_", "rk_live_"},
	"a Slack token":        {"xox"},
	"an AWS key":           {"AKIA", "ASIA"},
	"a Google API key":     {"AIza"},
	"a registry's token":   {"npm_", "pypi-"},
	"a Hugging Face token": {"hf_"},
	"a private key":        {"-----BEGIN "},
}

// formatted is a text that looks like a key.
type formatted struct {
	start      int
	text, what string
}

func findFormats(text string) (found []formatted) {
	for what, prefixes := range formats {
		for _, prefix := range prefixes {
			for at := 0; ; at += len(prefix) {
				next := strings.Index(text[at:], prefix)
				if next < 0 {
					break
				}
				at += next
				if key := keyAt(text, at); key != "" {
					found = append(found, formatted{at, key, what})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b formatted) int { return a.start - b.start })
	return found
}

// keyAt returns the key that begins at this offset, or "".
func keyAt(text string, at int) string {
	const longest = 250
	rest := text[at:min(len(text), at+longest)]
	if strings.HasPrefix(rest, "-----") { // the first line alone is in any code that reads such keys
		body := keyLine.FindStringIndex(rest)
		if body == nil || !secretValue.MatchString(rest) {
			return ""
		}
		return rest[:body[1]]
	}
	if at > 0 && isInKey(rune(text[at-1])) {
		return ""
	}
	if end := strings.IndexFunc(rest, func(r rune) bool { return !isInKey(r) }); end >= 0 {
		rest = rest[:end]
	}
	isWords := rest == strings.ToLower(rest) && !strings.ContainsAny(rest, "0123456789")
	if isWords || !secretValue.MatchString(rest) {
		return ""
	}
	return rest
}

func isInKey(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-'
}

// AddedFormats returns the first place of each format of key in which after holds something that before does not.
// It may well be a test's dummy.
func AddedFormats(before, after string) (places []Place) {
	found := findFormats(after)
	if len(found) == 0 {
		return nil
	}
	old, named := map[string]bool{}, map[string]bool{}
	for _, f := range findFormats(before) {
		old[f.text] = true
	}
	for _, f := range found {
		if !old[f.text] && !named[f.what] {
			named[f.what] = true
			places = append(places, Place{lineAt(after, f.start), f.what})
		}
	}
	return places
}

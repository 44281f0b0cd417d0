package roster

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"

	"agent-team/internal/agent/catalog"
)

// Endpoint is a model server that a member uses in place of its CLI's own service.
type Endpoint struct {
	URL    string `json:"url"`
	API    string `json:"api,omitzero"`     // the protocol that it speaks; defaultAPI when the method does not say
	KeyEnv string `json:"key_env,omitzero"` // the name of the variable that holds its key; "" when it takes none
}

const defaultAPI = "openai"

// carriers has, for each API, the backend that speaks it to any server.
func carriers() map[string]catalog.About {
	byAPI := map[string]catalog.About{}
	for _, about := range catalog.All() {
		if about.API != "" {
			byAPI[about.API] = about
		}
	}
	return byAPI
}

// withCarrier completes a member that has an endpoint: the API follows from the method, or the method from the API.
func (m Member) withCarrier() Member {
	if m.Endpoint == nil || m.External() {
		return m
	}
	m.Endpoint.API = cmp.Or(m.Endpoint.API, m.builtin().API, defaultAPI)
	carrier, known := carriers()[m.Endpoint.API]
	if !known {
		carrier = carriers()[defaultAPI] // so that the API is the only mistake reported
	}
	if m.Invoke.Method = cmp.Or(m.Invoke.Method, carrier.Method()); m.Invoke.Method == carrier.Method() {
		m.Invoke.Agent = cmp.Or(m.Invoke.Agent, carrier.Agent)
	}
	return m
}

// validateEndpoint quotes no value but the API, since either of the others may hold a key by mistake.
func (l *loader) validateEndpoint(m Member) {
	key := memberKey(m.Name) + ".endpoint"
	if m.Endpoint == nil || l.failed(key) {
		return
	}
	if m.External() {
		l.refuse(key, "a consult or worker command cannot be given an endpoint; keep one of the two")
		return
	}
	switch address, err := url.Parse(m.Endpoint.URL); {
	case m.Endpoint.URL == "":
		l.problem(l.origins[key], key, `needs a "url", such as "http://localhost:11434/v1"`)
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		l.refuse(key+".url", `expected an address such as "http://localhost:11434/v1"`)
	case address.User != nil:
		l.refuse(key+".url", `holds a password, which each run would record; put it in a variable, and name that as "key_env"`)
	}
	if name := m.Endpoint.KeyEnv; name != "" && !regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name) {
		l.refuse(key+".key_env", "expected the name of a variable, such as OPENROUTER_API_KEY, with no $; the key itself does not belong here")
	}
	if m.ModelArg() == "" {
		l.problem(l.origins[key], key, `needs the member's "model": the one word by which the server knows it`)
	}
	l.oneOf(key+".api", "an API", m.Endpoint.API, slices.Sorted(maps.Keys(carriers())))
	if carrier, known := carriers()[m.Endpoint.API]; known && carrier.Method() != m.Invoke.Method {
		l.refuse(memberKey(m.Name)+".invoke.method", "cannot carry the %s API; write %q, or leave it out", m.Endpoint.API, carrier.Method())
	}
}

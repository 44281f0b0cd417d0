package backend

import (
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agent-team/internal/glob"
	"agent-team/internal/proc"
)

// Service is what an agent must reach to answer a call.
type Service struct {
	URLs        []string // of its models and its login; any text that is no URL is passed over
	UsesKeyring bool     // its login is in the desktop's keyring
}

// Served is a Backend that knows its service.
type Served interface {
	// Service is read from the owner's settings, and never from what a member can write.
	Service(req Request) Service
}

// Service implements Served.
func (c CLI) Service(req Request) Service {
	if c.Reaches == nil {
		return Service{}
	}
	return c.Reaches(req)
}

// WithService returns the request with a policy that lets the agent reach its endpoint, or else its own service.
func (r Request) WithService(agent Served) Request {
	switch {
	case r.Confine == nil:
	case r.Endpoint != nil:
		r.Confine = r.Confine.Reaching(glob.HostsOf(r.Endpoint.URL)...)
	default:
		service := agent.Service(r)
		r.Confine = r.Confine.Reaching(glob.HostsOf(service.URLs...)...)
		r.Confine.UsesKeyring = service.UsesKeyring
	}
	return r
}

// WithinOwnersHosts returns the request with the limit on hosts that the owner set in the agent's own sandbox.
func (r Request) WithinOwnersHosts(agent Backend) Request {
	if r.Confine == nil {
		return r
	}
	if hosts, limited := OwnersHosts(agent, r); limited {
		r.Confine = r.Confine.Within(hosts)
	}
	return r
}

// Values returns what each of the variables holds.
func Values(env []string, names ...string) (values []string) {
	for _, name := range names {
		values = append(values, proc.Getenv(env, name))
	}
	return values
}

// BaseURLs returns the values of the keys that end in base_url, at any depth of a file of TOML.
func BaseURLs(settings string) []string {
	var table map[string]any
	_ = toml.Unmarshal([]byte(settings), &table) // the CLI reports a file that it cannot read
	return baseURLsIn(table)
}

func baseURLsIn(table map[string]any) (urls []string) {
	for key, value := range table {
		switch value := value.(type) {
		case map[string]any:
			urls = append(urls, baseURLsIn(value)...)
		case string:
			if strings.HasSuffix(key, "base_url") {
				urls = append(urls, value)
			}
		}
	}
	return urls
}

// VertexURLs are Google Cloud's model service in a region, which may be "", and the login for it.
func VertexURLs(region string) []string {
	urls := []string{"https://aiplatform.googleapis.com", "https://oauth2.googleapis.com", "https://sts.googleapis.com"}
	if region != "" {
		urls = append(urls, "https://"+region+"-aiplatform.googleapis.com")
	}
	return urls
}

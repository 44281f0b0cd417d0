package journal

// Request is the part of a call that goes to the host session or to a person, and waits for their reply.
type Request struct {
	ID        string `json:"id"`
	Method    string `json:"method"` // the member's, or Person
	Model     string `json:"model,omitempty"`
	Brief     string `json:"brief"`
	ReplyFile string `json:"reply_file"`
}

// Person is the member, and the method, of a request that only the user may answer.
const Person = "user"

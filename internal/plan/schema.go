package plan

import (
	_ "embed" // for schema.json
	"encoding/json"

	"github.com/tidwall/gjson"
)

//go:embed schema.json
var schema string

// Schema describes a plan to a CLI that can hold a model to a JSON Schema, on
// one line. It uses only keywords that every provider takes, so Parse must still check the result.
func Schema() json.RawMessage { return json.RawMessage(gjson.Get(schema, "@ugly").Raw) }

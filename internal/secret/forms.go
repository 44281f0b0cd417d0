package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
)

// formsOf lists the ways in which ordinary tools write a value. Some may be the same.
func formsOf(value string) []string {
	digits, query := hex.EncodeToString([]byte(value)), url.QueryEscape(value)
	inJSON, _ := json.Marshal(value) // a string always can be
	quoted := strconv.Quote(value)
	forms := []string{
		value, digits, strings.ToUpper(digits),
		query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value),
		string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1],
	}
	for offset := range 3 {
		forms = append(forms, inBase64(base64.RawStdEncoding, value, offset))
		forms = append(forms, inBase64(base64.RawURLEncoding, value, offset))
	}
	return forms
}

// inBase64 returns the characters that depend on the value alone, where offset bytes of a longer text precede it.
func inBase64(encoding *base64.Encoding, value string, offset int) string {
	encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
	first, end := (offset*8+5)/6, (offset+len(value))*8/6
	return encoded[min(first, end):end]
}

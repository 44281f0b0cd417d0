package sanitize

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText is Read's error for a file such as an image.
var ErrNotText = errors.New("it is not UTF-8 text")

// Read returns a text file as its writer saw it, whatever its byte-order mark and line ends.
// One that is larger than limit bytes, or is not text, is an error.
func Read(r io.Reader, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit+1))
	switch text := string(data); {
	case err != nil:
		return "", err
	case int64(len(data)) > limit:
		return "", fmt.Errorf("it is larger than the limit of %d KB", limit>>10)
	case strings.Contains(text, "\x00") || !utf8.ValidString(text):
		return "", ErrNotText
	default:
		return strings.ReplaceAll(text, "\r\n", "\n"), nil
	}
}

package egress

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// This file has what the proxy needs of HTTP/1.1. Every wrapper links it, and net/http would cost each call megabytes.

// mostHeadBytes bounds the head of a message.
const mostHeadBytes = 64 << 10

var errMalformed = errors.New("that is not a message of HTTP/1")

// head is all of a request or a response but its body.
type head struct {
	start  []string // the three parts of its first line
	fields []field
}

type field struct{ name, value string }

// readLine returns a line without its end. It refuses one that the next reader could split otherwise.
func readLine(r *bufio.Reader) (string, error) {
	data, err := r.ReadSlice('\n')
	line := strings.TrimSuffix(strings.TrimSuffix(string(data), "\n"), "\r")
	if err == nil && strings.ContainsAny(line, "\r\x00") {
		err = errMalformed
	}
	return line, err
}

func newReader(from io.Reader) *bufio.Reader { return bufio.NewReaderSize(from, mostHeadBytes) }

func readHead(r *bufio.Reader) (h head, err error) {
	line, err := readLine(r)
	if err != nil {
		return h, err
	}
	h.start = make([]string, 3) // a response need not give a reason
	copy(h.start, strings.SplitN(line, " ", 3))
	h.fields, err = readFields(r)
	return h, err
}

// readFields reads up to an empty line.
func readFields(r *bufio.Reader) (fields []field, err error) {
	for size := 0; size < mostHeadBytes; {
		line, err := readLine(r)
		if err != nil || line == "" {
			return fields, err
		}
		name, value, isField := strings.Cut(line, ":")
		if !isField || name == "" || strings.ContainsAny(name, " \t") {
			break
		}
		fields, size = append(fields, field{name, strings.TrimSpace(value)}), size+len(line)
	}
	return nil, errMalformed
}

func (h head) values(name string) (values []string) {
	for _, f := range h.fields {
		if strings.EqualFold(f.name, name) {
			values = append(values, f.value)
		}
	}
	return values
}

// set replaces the fields of that name, and with the value "" removes them.
func (h *head) set(name, value string) {
	h.fields = slices.DeleteFunc(h.fields, func(f field) bool { return strings.EqualFold(f.name, name) })
	if value != "" {
		h.fields = append(h.fields, field{name, value})
	}
}

// makeLast makes the message the last on its connection, and drops what was meant only for the proxy.
func (h *head) makeLast() {
	for _, name := range []string{"Proxy-Connection", "Proxy-Authorization", "Keep-Alive", "Upgrade"} {
		h.set(name, "")
	}
	h.set("Connection", "close")
}

func (h head) writeTo(w io.Writer) error {
	var text strings.Builder
	text.WriteString(strings.Join(h.start, " ") + "\r\n")
	for _, f := range h.fields {
		text.WriteString(f.name + ": " + f.value + "\r\n")
	}
	_, err := io.WriteString(w, text.String()+"\r\n")
	return err
}

// chunked is the size of a body that is sent in chunks.
const chunked = -1

// bodySize refuses a request whose end two readers could disagree on.
func (h head) bodySize() (int64, error) {
	lengths, codings := h.values("Content-Length"), h.values("Transfer-Encoding")
	switch {
	case len(lengths)+len(codings) == 0:
		return 0, nil
	case len(lengths)+len(codings) > 1:
	case len(lengths) == 1:
		size, err := strconv.ParseUint(lengths[0], 10, 63)
		return int64(size), err
	case strings.EqualFold(codings[0], "chunked") && h.start[2] == "HTTP/1.1":
		return chunked, nil
	}
	return 0, errMalformed
}

// copyBody copies a request's body and nothing after it. It frames chunks anew, without extensions or trailers.
func copyBody(to io.Writer, from *bufio.Reader, size int64) error {
	if size != chunked {
		_, err := io.CopyN(to, from, size)
		return err
	}
	for {
		line, err := readLine(from)
		if err != nil {
			return err
		}
		digits, _, _ := strings.Cut(line, ";")
		size, err := strconv.ParseUint(strings.TrimSpace(digits), 16, 63)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(to, "%x\r\n", size) // a later write fails too
		if _, err := io.CopyN(to, from, int64(size)); err != nil {
			return err
		}
		if _, err := readFields(from); err != nil { // the chunk's own line end, or the trailers after the last
			return err
		}
		if _, err := io.WriteString(to, "\r\n"); err != nil || size == 0 {
			return err
		}
	}
}

// sayError answers a request in the proxy's own name.
func sayError(w io.Writer, status string, err error) {
	const form = "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
	text := "team: " + err.Error() + "\n"
	_, _ = fmt.Fprintf(w, form, status, len(text), text) // whoever has left needs no answer
}

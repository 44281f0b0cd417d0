package proc

// Tail is a writer that keeps the end of a command's output in bounded memory.
type Tail struct {
	Limit int // bytes to keep
	data  []byte
	total int64
}

func (t *Tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	t.data = append(t.data, p...)
	if len(t.data) > 2*t.Limit {
		t.data = append(t.data[:0], t.data[len(t.data)-t.Limit:]...)
	}
	return len(p), nil
}

// String returns the last Limit bytes.
func (t *Tail) String() string { return string(t.data[max(0, len(t.data)-t.Limit):]) }

// Total counts every byte that was written, kept or not.
func (t *Tail) Total() int64 { return t.total }

package journal

import (
	"encoding"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"agent-team/internal/roster"
	"agent-team/internal/testkit/surface"
)

// ownForms has a value for each form of each type that encodes itself, since its fields do not show what it writes.
var ownForms = []any{
	time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC),
	json.RawMessage(`{"any":1}`),
	roster.Command{Run: "make"},
	roster.Command{Run: "make", Paths: roster.Paths{"src/**"}, Exclusive: true},
	roster.Duration(90 * time.Second),
	roster.StageRef("writer"),
	roster.StageRef("2"),
}

// TestSurface pins all that a journal can hold. Events carry the types of other packages,
// and a change to one of those must not change the format unnoticed.
func TestSurface(t *testing.T) {
	lines := surface.Keys("event", reflect.TypeFor[Event]())
	for kind := range declared {
		lines = append(lines, "type "+string(kind))
	}
	for _, value := range ownForms {
		lines = append(lines, "form "+roundTrip(t, value))
	}
	surface.Hold(t, "journal.txt", lines)
	pinned := map[reflect.Type]bool{}
	for _, value := range ownForms {
		pinned[reflect.TypeOf(value)] = true
	}
	requireForms(t, reflect.TypeFor[Event](), pinned)
}

// roundTrip returns the value's JSON, which must be read back as that value.
func roundTrip(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	checkError(t, err, "")
	back := reflect.New(reflect.TypeOf(value))
	checkError(t, json.Unmarshal(data, back.Interface()), "")
	if !reflect.DeepEqual(back.Elem().Interface(), value) {
		t.Errorf("%s is read back as %v, want %v", data, back.Elem(), value)
	}
	return string(data)
}

// requireForms fails for each type inside kind whose JSON neither its fields nor ownForms show.
func requireForms(t *testing.T, kind reflect.Type, pinned map[reflect.Type]bool) {
	t.Helper()
	if pinned[kind] {
		return
	}
	pinned[kind] = true
	switch reflect.New(kind).Interface().(type) {
	case json.Marshaler, encoding.TextMarshaler:
		t.Errorf("%s encodes itself: add a value of it to ownForms", kind)
	}
	switch kind.Kind() {
	case reflect.Interface:
		t.Errorf("a field of type %s can hold anything, so its shape cannot be pinned", kind)
	case reflect.Pointer, reflect.Slice, reflect.Map:
		requireForms(t, kind.Elem(), pinned)
	case reflect.Struct:
		for field := range kind.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				requireForms(t, field.Type, pinned)
			}
		}
	}
}

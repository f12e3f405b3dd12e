package query

import "testing"

func TestFloor(t *testing.T) {
	for text, want := range map[string]float64{
		"":                                      0,
		"ERK2 type:Binding":                     0,
		"ERK2 confidence:0.8":                   0.8,
		"type:Binding theme:p53 confidence:0.8": 0.8,
		"event(type:Binding confidence:0.8) event(theme:p53)":                   0,
		"event(type:Binding confidence:0.8) OR event(theme:p53 confidence:0.5)": 0.5,
		"event(type:Binding confidence:0.8) NOT event(theme:p53)":               0.8,
		"event(type:Binding NOT confidence:0.8)":                                0,
	} {
		q, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := q.Floor(); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

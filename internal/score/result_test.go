package score

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"
)

// holds reports whether all has every value of part, at the same place.
func holds(all, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		whole, _ := all.(map[string]any)
		for key, value := range part {
			if !holds(whole[key], value) {
				return false
			}
		}
		return true
	case []any:
		whole, _ := all.([]any)
		return slices.EqualFunc(whole, part, holds)
	}
	return all == part
}

func TestAResultOfFormat1OpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	var r Result
	if err := json.Unmarshal(stored, &r); err != nil {
		t.Fatal(err)
	}
	written, err := json.Marshal(r)
	var before, after any
	if err := errors.Join(err, json.Unmarshal(stored, &before), json.Unmarshal(written, &after)); err != nil || !holds(after, before) {
		t.Errorf("%v: it came back as %s", err, written)
	}
}

func TestAnUnknownFigureIsNullAndIsLeftOutOfMeans(t *testing.T) {
	var figures []Figure
	if err := json.Unmarshal([]byte("[1,null,3]"), &figures); err != nil {
		t.Fatal(err)
	}
	var some, none Average
	for _, f := range figures {
		some.Add(f)
	}
	if got, err := json.Marshal([]Figure{some.Mean(), some.Max(), none.Mean(), none.Max()}); err != nil || string(got) != "[2,3,null,null]" {
		t.Errorf("got %s, %v", got, err)
	}
}
